#include "backends/cpu/vector/interior.hpp"

#include "backends/cpu/vector/entry_values.hpp"
#include "backends/cpu/vector/normal_form.hpp"
#include "backends/cpu/vector/tuning.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace lambent::compiler::cpu {
namespace {

using namespace llvm;
using Border = Interior::Border;

bool is_remainder(const Instruction& instruction) {
  return instruction.getOpcode() == Instruction::SRem || instruction.getOpcode() == Instruction::URem;
}

bool is_equality(const Instruction& instruction) {
  return isa<ICmpInst>(instruction) && cast<ICmpInst>(instruction).isEquality();
}

bool is_signed(const Instruction& instruction) {
  if (const auto* comparison = dyn_cast<ICmpInst>(&instruction)) return !comparison->isUnsigned();
  if (const auto* clamp = dyn_cast<MinMaxIntrinsic>(&instruction)) return clamp->isSigned();
  if (isa<SExtInst>(instruction)) return true;
  return instruction.getOpcode() == Instruction::SDiv || instruction.getOpcode() == Instruction::SRem;
}

std::optional<Border> border_at(Instruction& instruction, ShapeOf shape_of) {
  if (!isa<ICmpInst, MinMaxIntrinsic>(instruction) && !instruction.isIntDivRem()) return std::nullopt;
  Value *moving = instruction.getOperand(0), *bound = instruction.getOperand(1);
  if (shape_of(moving).is_uniform() && !instruction.isIntDivRem()) std::swap(moving, bound);
  Shape shape = shape_of(moving);
  // In a narrower type, a vector could wrap all the way round.
  if (shape.kind != Shape::linear || shape.stride == 0 || !shape_of(bound).is_uniform() ||
      !(moving->getType()->isIntegerTy(32) || moving->getType()->isIntegerTy(64)))
    return std::nullopt;
  if (const auto* divisor = dyn_cast<ConstantInt>(bound); divisor && instruction.isIntDivRem())
    if (divisor->getSExtValue() < tuning::shortest_constant_run * std::abs(shape.stride)) return std::nullopt;
  return Border{&instruction, moving, bound, shape.stride};
}

// Where a 32-bit number that becomes an address would wrap.
std::optional<Border> wrap_at(Instruction& instruction, ShapeOf shape_of) {
  if (!isa<SExtInst, ZExtInst>(instruction) || !instruction.getOperand(0)->getType()->isIntegerTy(32) ||
      !instruction.getType()->isIntegerTy(64) || infer_shape(instruction, shape_of).kind == Shape::linear)
    return std::nullopt;
  Value* moving = instruction.getOperand(0);
  Shape shape = shape_of(moving);
  if (shape.kind != Shape::linear || shape.stride == 0) return std::nullopt;
  return Border{&instruction, moving, moving, shape.stride};
}

// Each border is found on the assumption that the vector is clear of those before it.
SmallVector<Border> find_borders(const Divergence& item) {
  EntryValues entry_values = find_entry_values(item.function());
  DenseMap<const Value*, Shape> assumed;
  auto shape_of = [&](const Value* value) { return assumed.contains(value) ? assumed.at(value) : item(value); };
  SmallVector<Border> borders;
  for (BasicBlock* block : item.schedule().order())
    for (Instruction& instruction : *block) {
      if (!entry_values.contains(&instruction)) continue;
      Shape shape = infer_shape(instruction, shape_of);
      std::optional<Border> border = border_at(instruction, shape_of);
      if (!border) border = wrap_at(instruction, shape_of);
      if (border) {
        if (borders.size() == tuning::max_borders) return borders;
        borders.push_back(*border);
        bool keeps_moving = isa<MinMaxIntrinsic, CastInst>(instruction) || is_remainder(instruction);
        shape = {Shape::linear, keeps_moving ? border->stride : 0};
      }
      assumed[&instruction] = shape;
    }
  return borders;
}

Function& copy_with_first_index(Function& item, ValueToValueMapTy& copies) {
  SmallVector<Type*> types(item.getFunctionType()->params());
  types.push_back(item.getArg(item.arg_size() - 1)->getType());
  Function& copy = *Function::Create(FunctionType::get(item.getReturnType(), types, false), Function::InternalLinkage,
                                     "interior", item.getParent());
  for (auto [original, argument] : zip(item.args(), copy.args())) copies[&original] = &argument;
  SmallVector<ReturnInst*> returns;
  CloneFunctionInto(&copy, &item, copies, CloneFunctionChangeType::LocalChangesOnly, returns);
  return copy;
}

Function& build_interior(Function& item, ArrayRef<Border> borders, PassRunner& passes) {
  ValueToValueMapTy copies;
  Function& interior = copy_with_first_index(item, copies);
  auto arguments = to_vector_of<Value*>(make_pointer_range(interior.args()));
  arguments.erase(arguments.end() - 2);
  IRBuilder<> start(&*interior.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  EntryEvaluator at_first(start, arguments);

  for (const Border& border : borders) {
    auto& copy = cast<Instruction>(*copies[border.instruction]);
    Value* moving = copies[border.moving];
    Value* replacement = moving;
    if (is_equality(copy)) {
      replacement = start.getInt1(cast<ICmpInst>(copy).getPredicate() == CmpInst::ICMP_NE);
    } else if (is_remainder(copy)) {
      Value* first = at_first(border.moving);
      Value* multiple = start.CreateSub(first, at_first(border.instruction));
      replacement = IRBuilder<>(&copy).CreateSub(moving, multiple, "", !is_signed(copy), is_signed(copy));
    } else if (isa<CastInst>(copy)) {
      auto widened = [&](unsigned from_end) {
        return start.CreateZExt(interior.getArg(interior.arg_size() - from_end), copy.getType());
      };
      Value* steps = start.CreateMul(start.CreateSub(widened(2), widened(1)), start.getInt64(border.stride));
      replacement = start.CreateAdd(at_first(border.instruction), steps);
    } else if (!isa<MinMaxIntrinsic>(copy)) {
      replacement = at_first(border.instruction);
    }
    copy.replaceAllUsesWith(replacement);
  }
  passes.run(interior, "instsimplify,simplifycfg,adce");
  normalize_control_flow(interior, passes);
  return interior;
}

// Each kind of border is monotonic until its operand wraps, so the two ends speak for the lanes between them.
Value* emit_is_clear(IRBuilder<>& builder, const Border& border, EntryEvaluator& at_first, EntryEvaluator& at_last) {
  Instruction& instruction = *border.instruction;
  EntryEvaluator &low = border.stride > 0 ? at_first : at_last, &high = border.stride > 0 ? at_last : at_first;
  Value *least = low(border.moving), *most = high(border.moving), *bound = low(border.bound);
  if (is_equality(instruction)) {
    Value* distance = builder.CreateSub(bound, least);
    return builder.CreateICmpUGT(distance, builder.CreateSub(most, least));
  }
  Value* ascends = builder.CreateICmp(is_signed(instruction) ? CmpInst::ICMP_SLT : CmpInst::ICMP_ULT, least, most);
  if (isa<CastInst>(instruction)) return ascends;
  Value *at_least = low(&instruction), *at_most = high(&instruction);
  if (is_remainder(instruction)) {
    at_least = builder.CreateSub(least, at_least);
    at_most = builder.CreateSub(most, at_most);
  }
  if (!isa<MinMaxIntrinsic>(instruction)) return builder.CreateAnd(ascends, builder.CreateICmpEQ(at_least, at_most));
  bool is_lower_bound = ICmpInst::isGT(cast<MinMaxIntrinsic>(instruction).getPredicate());
  return builder.CreateAnd(
      ascends, is_lower_bound ? builder.CreateICmpEQ(at_least, least) : builder.CreateICmpEQ(at_most, most));
}

}  // namespace

Interior::Interior(const Divergence& item, PassRunner& passes) : borders_(find_borders(item)) {
  if (borders_.empty()) return;
  Function& interior = build_interior(item.function(), borders_, passes);
  shapes_.emplace(interior, shapes_along(interior, /*from_end=*/2));
}

bool Interior::has_more_than_wraps() const {
  return any_of(borders_, [](const Border& border) { return !isa<CastInst>(border.instruction); });
}

Value* Interior::emit_row_test(IRBuilder<>& builder, ArrayRef<Value*> arguments, unsigned items) const {
  EntryEvaluator evaluate(builder, arguments);
  Value* is_worthwhile = builder.getTrue();
  for (const Border& border : borders_)
    if (border.instruction->isIntDivRem()) {
      Value* two_vectors = ConstantInt::get(border.bound->getType(), 2 * std::abs(border.stride) * items);
      is_worthwhile = builder.CreateAnd(builder.CreateICmpSGE(evaluate(border.bound), two_vectors), is_worthwhile);
    }
  return is_worthwhile;
}

Value* Interior::emit_test(IRBuilder<>& builder, ArrayRef<Value*> first, ArrayRef<Value*> last) const {
  EntryEvaluator at_first(builder, first), at_last(builder, last);
  Value* is_clear = builder.getTrue();
  for (const Border& border : borders_)
    is_clear = builder.CreateAnd(emit_is_clear(builder, border, at_first, at_last), is_clear);
  Value* is_exact = at_first.is_exact();
  return builder.CreateAnd(is_clear, builder.CreateAnd(is_exact, at_last.is_exact()));
}

}  // namespace lambent::compiler::cpu
