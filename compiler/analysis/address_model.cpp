#include "analysis/address_model.hpp"

#include "versions/llvm.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

constexpr unsigned most_instructions_followed = 256;
// Beyond this a constant is treated as any other number, so that sums of offsets cannot overflow.
constexpr unsigned max_constant_bits = 40;

std::optional<std::int64_t> as_small_constant(const SCEV* number) {
  const auto* constant = dyn_cast<SCEVConstant>(number);
  if (!constant || !constant->getAPInt().isSignedIntN(max_constant_bits)) return std::nullopt;
  return constant->getAPInt().getSExtValue();
}

// ScalarEvolution does the algebra. But it forgets that an `int` cannot overflow wherever an access is conditional, so
// the widening of such arithmetic is taken from the instructions' own flags.
class Decomposer {
 public:
  Decomposer(const Kernel& kernel, LoopAnalyses& analyses, const BasicBlock& where)
      : kernel_(kernel),
        loops_(analyses.loops),
        evolution_(analyses.evolution),
        where_(where),
        word_(Type::getInt64Ty(where.getContext())) {
    result_.base = evolution_.getZero(word_);
    result_.index_strides.assign(kernel.item->arg_size() - kernel.interface.parameter_count(), result_.base);
  }

  std::optional<Address> decompose(Value* pointer) {
    if (!add_pointer(pointer)) return std::nullopt;
    const SCEV* first = isa<SCEVAddExpr>(result_.base) ? result_.base->operands().front() : result_.base;
    if (std::optional<std::int64_t> offset = as_small_constant(first)) {
      result_.offset = *offset;
      result_.base = evolution_.getMinusSCEV(result_.base, first);
    }
    return result_;
  }

 private:
  enum class Extension { none, by_sign, by_zeros };

  bool add_pointer(Value* pointer) {
    while (!isa<Argument>(pointer)) {
      if (auto* address = dyn_cast<GetElementPtrInst>(pointer)) {
        OffsetTerms terms;
        APInt constant(64, 0);
        if (!address->collectOffset(address->getDataLayout(), 64, terms, constant)) return false;
        add_to(result_.base, evolution_.getConstant(constant));
        for (auto& [term, scale] : terms)
          add(term, evolution_.getConstant(scale), term->getType() == word_ ? Extension::none : Extension::by_sign);
        pointer = address->getPointerOperand();
      } else if (pointer = add_iterations(pointer, evolution_.getOne(word_), Extension::none); !pointer) {
        return false;
      }
    }
    result_.array = cast<Argument>(pointer);
    return true;
  }

  void add_to(const SCEV*& sum, const SCEV* term) { sum = evolution_.getAddExpr(sum, term); }

  const SCEV* extended(const SCEV* number, Extension extension) {
    return extension == Extension::by_zeros ? evolution_.getTruncateOrZeroExtend(number, word_)
                                            : evolution_.getTruncateOrSignExtend(number, word_);
  }

  const SCEV* whole(Value* value, Extension extension) {
    return extended(isa<ConstantInt>(value) ? evolution_.getSCEV(value) : evolution_.getUnknown(value), extension);
  }

  std::optional<unsigned> index_number(const Value* value) const {
    const auto* argument = dyn_cast<Argument>(value);
    if (!argument || argument->getArgNo() < kernel_.interface.parameter_count()) return std::nullopt;
    return argument->getArgNo() - kernel_.interface.parameter_count();
  }

  // As in Address::irregular.
  unsigned sources_of(const Value* value) {
    if (std::optional<unsigned> index = index_number(value)) return 1U << *index;
    if (isa<Argument, Constant>(value)) return 0;
    if (auto known = sources_.find(value); known != sources_.end()) return known->second;
    if (++steps_ > most_instructions_followed ||
        !isa<BinaryOperator, CastInst, CmpInst, SelectInst, MinMaxIntrinsic>(value))
      return Address::by_data;
    unsigned sources = 0;
    for (const Value* operand : cast<Instruction>(value)->operands()) sources |= sources_of(operand);
    return sources_[value] = sources;
  }

  static bool distributes(const BinaryOperator& operation, Extension extension) {
    if (const auto* bits = dyn_cast<PossiblyDisjointInst>(&operation)) return bits->isDisjoint();
    if (!isa<OverflowingBinaryOperator>(operation)) return false;
    return extension == Extension::none ||
           (extension == Extension::by_sign ? operation.hasNoSignedWrap() : operation.hasNoUnsignedWrap());
  }

  // For a variable that a loop around the access advances evenly, adds its stride and returns its first value.
  Value* add_iterations(Value* value, const SCEV* scale, Extension extension) {
    auto* phi = dyn_cast<PHINode>(value);
    const Loop* loop = phi ? loops_.getLoopFor(phi->getParent()) : nullptr;
    if (!loop || loop->getHeader() != phi->getParent() || !loop->contains(&where_) || !loop->getLoopPredecessor() ||
        !loop->getLoopLatch())
      return nullptr;
    const auto* recurrence = dyn_cast<SCEVAddRecExpr>(evolution_.getSCEV(phi));
    if (!recurrence || !recurrence->isAffine() || recurrence->getLoop() != loop) return nullptr;
    if (extension != Extension::none &&
        !(extension == Extension::by_sign ? recurrence->hasNoSignedWrap() : recurrence->hasNoUnsignedWrap()))
      return nullptr;
    const SCEV* step = recurrence->getStepRecurrence(evolution_);
    if (SCEVExprContains(step, [&](const SCEV* part) {
          return isa<SCEVAddRecExpr>(part) ||
                 (isa<SCEVUnknown>(part) && sources_of(cast<SCEVUnknown>(part)->getValue()));
        }))
      return nullptr;
    auto* known = find_if(result_.loop_strides, [&](const auto& each) { return each.first == loop; });
    if (known == result_.loop_strides.end())
      known = &result_.loop_strides.emplace_back(loop, evolution_.getZero(word_));
    add_to(known->second, evolution_.getMulExpr(scale, extended(step, extension)));
    return phi->getIncomingValueForBlock(loop->getLoopPredecessor());
  }

  bool add_operation(BinaryOperator& operation, const SCEV* scale, Extension extension) {
    Value* left = operation.getOperand(0);
    Value* right = operation.getOperand(1);
    if (operation.getOpcode() == Instruction::Mul) {
      if (sources_of(right) != 0) std::swap(left, right);
      if (sources_of(right) != 0) return false;
      add(left, evolution_.getMulExpr(scale, whole(right, extension)), extension);
    } else if (operation.getOpcode() == Instruction::Shl) {
      const auto* shift = dyn_cast<ConstantInt>(right);
      if (!shift || shift->getValue().uge(max_constant_bits)) return false;
      add(left, evolution_.getMulExpr(scale, evolution_.getConstant(word_, 1ULL << shift->getZExtValue())), extension);
    } else {
      add(left, scale, extension);
      add(right, operation.getOpcode() == Instruction::Sub ? evolution_.getNegativeSCEV(scale) : scale, extension);
    }
    return true;
  }

  // Adds scale * extension(value) to the result.
  void add(Value* value, const SCEV* scale, Extension extension) {
    // An index of an unsigned type has no range, and may use its top bit.
    if (std::optional<unsigned> index = index_number(value);
        index && (extension != Extension::by_sign || cast<Argument>(value)->getRange()))
      return add_to(result_.index_strides[*index], scale);
    if (++steps_ <= most_instructions_followed) {
      if (auto* widening = dyn_cast<ZExtInst>(value))
        return add(widening->getOperand(0), scale, widening->hasNonNeg() ? Extension::by_sign : Extension::by_zeros);
      if (auto* widening = dyn_cast<SExtInst>(value); widening && extension != Extension::by_zeros)
        return add(widening->getOperand(0), scale, Extension::by_sign);
      if (auto* operation = dyn_cast<BinaryOperator>(value);
          operation && distributes(*operation, extension) && add_operation(*operation, scale, extension))
        return;
      if (Value* first = add_iterations(value, scale, extension)) return add(first, scale, extension);
    }
    add_to(result_.base, evolution_.getMulExpr(scale, whole(value, extension)));
    result_.irregular |= sources_of(value);
  }

  const Kernel& kernel_;
  const LoopInfo& loops_;
  ScalarEvolution& evolution_;
  const BasicBlock& where_;
  Type* word_;
  Address result_;
  SmallDenseMap<const Value*, unsigned, 8> sources_;
  unsigned steps_ = 0;
};

}  // namespace

void Address::print(raw_ostream& out, const Kernel& kernel) const {
  out << array->getName();
  for (auto [number, stride] : enumerate(index_strides))
    if (!stride->isZero())
      out << " + " << *stride << " * " << kernel.item->getArg(kernel.interface.parameter_count() + number)->getName();
  for (const auto& [loop, stride] : loop_strides) out << " + " << *stride << " * loop" << loop->getLoopDepth();
  if (!base->isZero()) out << " + " << *base;
  out << " + " << offset << (irregular != 0 ? ", irregular" : "");
}

bool RowAddress::has_no_row() const { return all_of(row, std::mem_fn(&SCEV::isZero)); }

std::optional<Address> AddressModel::of(const Use& pointer) {
  return Decomposer(kernel_, analyses_, *cast<Instruction>(pointer.getUser())->getParent()).decompose(pointer.get());
}

std::optional<RowAddress> AddressModel::along_row(const Use& pointer) {
  std::optional<Address> address = of(pointer);
  unsigned last = kernel_.index(kernel_.interface.dimensions - 1)->getArgNo() - kernel_.interface.parameter_count();
  if (!address || !address->loop_strides.empty() || (address->irregular & (Address::by_data | 1U << last)) != 0)
    return std::nullopt;
  std::optional<std::int64_t> stride = as_small_constant(address->index_strides[last]);
  if (!stride) return std::nullopt;
  address->index_strides[last] = address->base;
  return RowAddress{address->array, std::move(address->index_strides), *stride, address->offset};
}

}  // namespace lambent::compiler
