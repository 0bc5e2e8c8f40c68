#include "backends/barrier_regions.hpp"

#include "ir/builtins.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

using ValueSet = SmallPtrSetImpl<const Value*>;

bool is_cheap(const Instruction& instruction) {
  return (isa<GetElementPtrInst, CastInst, ICmpInst>(instruction) ||
          (instruction.isBinaryOp() && instruction.getType()->isIntegerTy())) &&
         isSafeToSpeculativelyExecute(&instruction);
}

SmallVector<Use*> distant_uses(Instruction& value, const DominatorTree& dominators) {
  SmallVector<Use*> distant;
  for (Use& use : value.uses())
    if (!dominators.dominates(&value, use)) distant.push_back(&use);
  return distant;
}

void replace_each(ArrayRef<Use*> uses, function_ref<Value*(Instruction* before)> make) {
  DenseMap<Instruction*, Value*> made;  // a phi must have one value for each predecessor
  for (Use* use : uses) {
    auto* user = cast<Instruction>(use->getUser());
    if (auto* phi = dyn_cast<PHINode>(user)) user = phi->getIncomingBlock(*use)->getTerminator();
    Value*& value = made[user];
    if (!value) value = make(user);
    use->set(value);
  }
}

// The instructions, in order, that follow in a few steps from shared values and from those in `dispatch`.
SmallVector<Instruction*> find_recomputable(ArrayRef<BasicBlock*> order, const BasicBlock& dispatch,
                                            const ValueSet& shared) {
  constexpr unsigned max_steps = 6;
  MapVector<Instruction*, unsigned> steps;
  for (BasicBlock* block : order)
    for (Instruction& instruction : *block) {
      if (!is_cheap(instruction) || shared.contains(&instruction)) continue;
      unsigned total = 1;
      for (Value* operand : instruction.operands())
        if (auto* source = dyn_cast<Instruction>(operand);
            source && source->getParent() != &dispatch && !shared.contains(source))
          total += steps.contains(source) ? steps[source] : max_steps;
      if (total <= max_steps) steps[&instruction] = total;
    }
  return to_vector(make_first_range(steps));
}

// What follows from the arguments alone, such as an index, is cheaper to compute again than to keep.
void hoist_recomputable(ArrayRef<BasicBlock*> order, Instruction& dispatch) {
  auto is_available = [&](Value* value) {
    auto* instruction = dyn_cast<Instruction>(value);
    return !instruction || instruction->getParent() == dispatch.getParent();
  };
  for (BasicBlock* block : order)
    for (Instruction& instruction : make_early_inc_range(*block)) {
      if (isa<AllocaInst>(instruction) || (is_cheap(instruction) && all_of(instruction.operands(), is_available)))
        instruction.moveBefore(&dispatch);
    }
}

// With the dispatch in place, a value is live across a barrier just where it no longer dominates its use.
// Returns the slots, each with whether its value is shared.
DenseMap<Value*, bool> spill_across_barriers(Function& item, ArrayRef<Instruction*> recomputable,
                                             const ValueSet& shared) {
  DominatorTree dominators(item);
  for (Instruction* value : reverse(recomputable))
    replace_each(distant_uses(*value, dominators),
                 [&](Instruction* before) { return IRBuilder<>(before).Insert(value->clone(), value->getName()); });

  DenseMap<Value*, bool> spills;
  for (Instruction* value : to_vector(make_pointer_range(instructions(item)))) {
    SmallVector<Use*> distant = distant_uses(*value, dominators);
    if (distant.empty()) continue;
    IRBuilder<> builder(&item.getEntryBlock().front());
    Value* slot = builder.CreateAlloca(value->getType(), nullptr, value->getName());
    spills[slot] = shared.contains(value);
    builder.SetInsertPoint(*value->getInsertionPointAfterDef());
    builder.CreateStore(value, slot);
    replace_each(distant, [&](Instruction* before) {
      return IRBuilder<>(before).CreateLoad(value->getType(), slot, value->getName());
    });
  }
  return spills;
}

}  // namespace

BarrierRegions split_at_barriers(Kernel& kernel, const ValueSet& shared) {
  Function& item = *kernel.item;
  LLVMContext& context = item.getContext();
  BarrierRegions regions;
  auto order = to_vector(ReversePostOrderTraversal(&item));
  IRBuilder<> builder(BasicBlock::Create(context, "dispatch", &item, order.front()));
  SwitchInst* dispatch = builder.CreateSwitch(PoisonValue::get(builder.getInt32Ty()), order.front());
  hoist_recomputable(order, *dispatch);
  SmallVector<Instruction*> recomputable = find_recomputable(order, *dispatch->getParent(), shared);

  auto end_with = [&](Instruction* terminator, unsigned next) {
    builder.SetInsertPoint(terminator);
    builder.CreateRet(builder.getInt32(next));
    terminator->eraseFromParent();
  };
  for (BasicBlock* block : order)
    if (isa<ReturnInst>(block->getTerminator())) end_with(block->getTerminator(), 0);
  for (CallInst* barrier : calls_of(Builtin::barrier, item)) {
    BasicBlock* before = barrier->getParent();
    dispatch->addCase(builder.getInt32(++regions.count), before->splitBasicBlock(barrier, "resume"));
    end_with(before->getTerminator(), regions.count);
    barrier->eraseFromParent();
  }
  DenseMap<Value*, bool> spills = spill_across_barriers(item, recomputable, shared);

  SmallVector<AllocaInst*> variables;
  for (Instruction& instruction : item.getEntryBlock())
    if (auto* variable = dyn_cast<AllocaInst>(&instruction); variable && regions.count > 1)
      variables.push_back(variable);
  SmallVector<Type*> types(item.getFunctionType()->params());
  types.push_back(builder.getInt32Ty());
  types.append(variables.size(), builder.getPtrTy());
  regions.step = Function::Create(FunctionType::get(builder.getInt32Ty(), types, false), Function::InternalLinkage,
                                  "step", item.getParent());
  regions.step->splice(regions.step->begin(), &item);

  Argument* argument = regions.step->arg_begin();
  for (Argument& old : item.args()) old.replaceAllUsesWith(argument++);
  dispatch->setCondition(argument++);
  for (AllocaInst* variable : variables) {
    Type* type = variable->getAllocatedType();
    if (variable->isArrayAllocation())
      type = ArrayType::get(type, cast<ConstantInt>(variable->getArraySize())->getZExtValue());
    regions.slots.push_back(
        {variable->getName().str(), type, variable->getAlign(), spills.lookup(variable), !spills.contains(variable)});
    // A variable's address may itself be kept across a barrier, but a spill's is never taken.
    if (spills.contains(variable)) argument->addAttr(Attribute::NoAlias);
    argument->takeName(variable);
    variable->replaceAllUsesWith(argument++);
    variable->eraseFromParent();
  }
  return regions;
}

}  // namespace lambent::compiler
