#include "dry_run/probe.hpp"

#include "analysis/update_targets.hpp"
#include "captures/parameters.hpp"
#include "dry_run/reaches.hpp"
#include "ir/dry_run.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace lambent::compiler {
namespace {

using namespace llvm;
using detail::probe_bounds;

bool is_input(const ArrayParameter& array) { return (array.further_access & detail::access_gives_addresses) != 0; }

// The few values that an address can take, whatever the data is, as in `x[flux > 0 ? i - 1 : i + 2]`.
class Alternatives {
 public:
  Alternatives(IRBuilder<>& at_start, const BasicBlock& first) : builder_(at_start), first_(first) {}

  // Empty if they are unknown, or too many.
  SmallVector<Value*> of(Value* value) {
    auto* instruction = dyn_cast<Instruction>(value);
    if (!instruction) return {value};
    if (auto [known, is_new] = known_.try_emplace(value); !is_new) return known->second;
    SmallVector<Value*> found =
        isa<PHINode, SelectInst>(instruction) ? of_choice(*instruction) : of_result(*instruction);
    return known_[value] = found;
  }

 private:
  static constexpr std::size_t most = 16;

  SmallVector<Value*> of_choice(Instruction& choice) {
    SmallSetVector<Value*, 4> all;
    for (Value* operand : drop_begin(choice.operands(), isa<SelectInst>(choice) ? 1 : 0)) {
      SmallVector<Value*> some = of(operand);
      all.insert(some.begin(), some.end());
      if (some.empty() || all.size() > most) return {};
    }
    return to_vector(all);
  }

  SmallVector<Value*> of_result(Instruction& operation) {
    if (!isa<BinaryOperator, CastInst, GetElementPtrInst, MinMaxIntrinsic>(operation) ||
        (operation.getParent() != &first_ && !isSafeToSpeculativelyExecute(&operation)))
      return {};
    SmallVector<SmallVector<Value*>> operands;
    std::size_t count = 1;
    for (Value* operand : operation.operands()) count *= operands.emplace_back(of(operand)).size();
    if (count > (operation.isIntDivRem() ? 1 : most)) return {};
    SmallVector<Value*> results;
    for (std::size_t choice = 0; choice < count; ++choice) {
      Instruction* copy = operation.clone();
      copy->dropPoisonGeneratingAnnotations();
      for (std::size_t rest = choice; auto [use, values] : zip(copy->operands(), operands)) {
        use.set(values[rest % values.size()]);
        rest /= values.size();
      }
      results.push_back(builder_.Insert(copy));
    }
    return results;
  }

  IRBuilder<>& builder_;
  const BasicBlock& first_;
  DenseMap<const Value*, SmallVector<Value*>> known_;
};

class ProbeMaker {
 public:
  ProbeMaker(const Kernel& dry_run, const Interface& interface)
      : probe_(dry_run.clone()), original_(interface), marks_(interface.dry_run->array_marks) {}

  std::optional<Kernel> make() && {
    describe();
    if (probe_.interface.parameter_bytes() > opencl_parameter_bytes) return std::nullopt;
    add_parameters();
    for (CallInst* reach : reaches_of(*probe_.item))
      if (!lower(*reach)) return std::nullopt;
    for (Instruction& instruction : make_early_inc_range(instructions(*probe_.item)))
      if (auto* store = dyn_cast<StoreInst>(&instruction);
          store && part_of(dry_run_state_function, *store->getPointerOperand())) {
        IRBuilder<> builder(store);
        widen(builder, 0, builder.getInt64(0), builder.getInt64(1));
        store->eraseFromParent();
      }
    skip_items_within_bounds();
    return std::move(probe_);
  }

 private:
  struct Reach {
    unsigned mark;
    Value *begin, *end;
  };

  static std::optional<std::uint64_t> part_of(StringRef function, const Value& pointer) {
    APInt offset(64, 0);
    const auto* call = isa<Instruction>(pointer) ? dyn_cast<CallInst>(pointer.stripAndAccumulateConstantOffsets(
                                                       cast<Instruction>(pointer).getDataLayout(), offset, true))
                                                 : nullptr;
    return call && call->getCalledOperand()->getName() == function ? std::optional(offset.getZExtValue())
                                                                   : std::nullopt;
  }

  // Its body is the address of the kernel's, then the known bounds, then those that it finds.
  void describe() {
    Interface& interface = probe_.interface = original_;
    interface.faults.clear();
    interface.prints.clear();
    interface.only_targets = original_.only_targets.value_or(detail::for_all) & (detail::for_cuda | detail::for_opencl);
    for (HostObject& object : interface.objects) object.parent += object.parent >= 0 ? 1 : 0;
    interface.objects[0].parent = 0;
    interface.objects.emplace(interface.objects.begin());
    for (ValueParameter& value : interface.values) ++value.object;
    for (ArrayParameter& array : interface.arrays) {
      ++array.object;
      array.read = is_input(array);
      array.written = false;
      array.written_ranges.clear();
      if (!array.read) array.mark = array.further_access = 0;
      array.further_access &= ~detail::access_gives_addresses;
    }
    auto bytes = std::int64_t(marks_ * sizeof(probe_bounds));
    ArrayParameter& found = interface.arrays.emplace_back();
    found.name = "bounds";
    found.offset = word + bytes;
    found.extent = bytes;
    found.element = Type::getInt64Ty(probe_.item->getContext());
    found.read = found.written = true;
    for (std::int64_t offset = 0; offset < bytes; offset += word)
      interface.values.push_back({.name = "known", .type = "", .offset = word + offset, .size = word});
  }

  void add_parameters() {
    std::size_t arrays = original_.arrays.size(), values = arrays + original_.values.size();
    ArrayRef<Type*> old_types = probe_.item->getFunctionType()->params();
    SmallVector<Type*> types(old_types.take_front(values));
    types.insert(types.begin() + arrays, PointerType::getUnqual(probe_.item->getContext()));
    types.append(std::size_t{2} * marks_, Type::getInt64Ty(probe_.item->getContext()));
    append_range(types, old_types.take_back(original_.dimensions));
    Function* old = change_signature(probe_, types);
    for (Argument& argument : old->args()) {
      std::size_t number = argument.getArgNo(), from_end = old->arg_size() - number;
      if (number >= values && from_end > original_.dimensions) {  // the fault record
        argument.replaceAllUsesWith(Constant::getNullValue(argument.getType()));
        continue;
      }
      Argument* same = probe_.item->getArg(number < arrays   ? number
                                           : number < values ? number + 1
                                                             : types.size() - from_end);
      AttrBuilder attributes(old->getContext(), old->getAttributes().getParamAttrs(number));
      same->addAttrs(attributes);
      same->takeName(&argument);
      argument.replaceAllUsesWith(same);
    }
    old->eraseFromParent();
  }

  void widen(IRBuilder<>& builder, unsigned mark, Value* begin, Value* end) const {
    auto place = [&](std::size_t member) {
      return builder.CreateInBoundsPtrAdd(probe_.item->getArg(original_.arrays.size()),
                                          builder.getInt64(mark * sizeof(probe_bounds) + member));
    };
    emit_update(builder, detail::update_kind::signed_min, place(offsetof(probe_bounds, begin)), begin);
    emit_update(builder, detail::update_kind::signed_max, place(offsetof(probe_bounds, end)), end);
  }

  bool lower(CallInst& reach) {
    std::optional<std::uint64_t> record = part_of(dry_run_arrays_function, *reach.getArgOperand(0));
    auto array = find_if(original_.arrays, [&](const ArrayParameter& each) {
      return each.mark * sizeof(detail::reached_bytes) == record;
    });
    auto* length = dyn_cast<ConstantInt>(reach.getArgOperand(2));
    if (array == original_.arrays.end() || !length || length->isZero()) return false;
    IRBuilder<> builder(&reach);
    Value* begin = emit_offset(builder, reach.getArgOperand(1), probe_.item->getArg(array - original_.arrays.begin()));
    reaches_.push_back({array->mark, begin, builder.CreateAdd(begin, length)});
    widen(builder, array->mark, begin, reaches_.back().end);
    reach.eraseFromParent();
    return true;
  }

  // In a stencil, all but the items at the edges then load nothing.
  void skip_items_within_bounds() {
    BasicBlock& start = probe_.item->getEntryBlock();
    for (Instruction& instruction : make_early_inc_range(start))
      if (isa<AllocaInst>(instruction) && &instruction != &start.front()) instruction.moveBefore(&start.front());
    BasicBlock* work = SplitBlock(&start, start.getFirstNonPHIOrDbgOrAlloca());
    IRBuilder<> builder(start.getTerminator());
    Alternatives alternatives(builder, *work);
    unsigned first_known = original_.arrays.size() + 1 + original_.values.size();
    SmallVector<Value*> leaves{builder.getFalse()};
    for (auto [mark, begin, end] : reaches_)
      for (auto [bound, offset, test] : {std::tuple(0, begin, CmpInst::ICMP_SLT), {1, end, CmpInst::ICMP_SGT}}) {
        SmallVector<Value*> values = alternatives.of(offset);
        if (values.empty()) return;
        for (Value* value : values)
          leaves.push_back(builder.CreateICmp(test, value, probe_.item->getArg(first_known + 2 * mark + bound)));
      }
    BasicBlock* done = BasicBlock::Create(builder.getContext(), "within_bounds", probe_.item);
    IRBuilder<>(done).CreateRetVoid();
    ReplaceInstWithInst(start.getTerminator(),
                        BranchInst::Create(work, done, builder.CreateFreeze(builder.CreateOr(leaves))));
  }

  Kernel probe_;
  const Interface& original_;
  unsigned marks_;
  SmallVector<Reach> reaches_;
};

}  // namespace

std::optional<Kernel> make_probe(const Kernel& dry_run, const Interface& interface) {
  // An array that is not read has no address on the device.
  auto needs_address = [](const ArrayParameter& array) {
    return !is_input(array) && (array.further_access & detail::access_is_compared) != 0;
  };
  if (interface.groups || interface.checks || !interface.nested.empty() || none_of(interface.arrays, is_input) ||
      any_of(interface.arrays, needs_address) || !interface.has_target(detail::for_cuda | detail::for_opencl))
    return std::nullopt;
  return ProbeMaker(dry_run, interface).make();
}

}  // namespace lambent::compiler
