#include "backends/gpu/loop_phases.hpp"

#include "analysis/running_ahead.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace lambent::compiler::gpu {

using namespace llvm;

Function& copy_up_to_loop(const ItemLoop& loop, ArrayRef<Value*> wanted) {
  LLVMContext& context = loop.body->getContext();
  SmallVector<Type*> types{Type::getInt1Ty(context)};
  for (const Value* value : wanted) types.push_back(value->getType());
  Constant* nothing = Constant::getNullValue(StructType::get(context, types));
  ValueToValueMapTy copies;
  Function& phase = copy_item(*loop.body->getParent(), {}, copies, nothing->getType());
  Instruction& end = keep_only_before(*cast<BasicBlock>(copies[loop.before])->getTerminator());
  for (BasicBlock& block : phase)
    if (isa<ReturnInst>(block.getTerminator()))
      ReplaceInstWithInst(block.getTerminator(), ReturnInst::Create(context, nothing));
  IRBuilder<> builder(&end);
  Value* result = builder.CreateInsertValue(nothing, builder.getTrue(), 0);
  for (auto [position, value] : enumerate(wanted))
    result = builder.CreateInsertValue(result, copies[value], position + 1);
  ReplaceInstWithInst(&end, ReturnInst::Create(context, result));
  return phase;
}

Function& copy_without_loop(const ItemLoop& loop, ArrayRef<LoopVariable> variables) {
  Function& item = *loop.body->getParent();
  ValueToValueMapTy copies;
  Function& phase = copy_item(item, map_to_vector(variables, std::mem_fn(&LoopVariable::type)), copies);
  auto* body = cast<BasicBlock>(copies[loop.body]);
  auto* exit = cast<BranchInst>(body->getTerminator());
  exit->setCondition(ConstantInt::getBool(item.getContext(), exit->getSuccessor(0) != body));
  for (auto [number, variable] : enumerate(variables))
    if (is_contained(loop.results, variable.last))
      copies[variable.last]->replaceUsesOutsideBlock(phase.getArg(item.arg_size() + number), body);
  return phase;
}

Recomputation at_step(IRBuilderBase& builder, const ItemLoop& loop, Value* step, SmallVector<Value*> arguments) {
  return {builder,
          [&builder, &loop, step, arguments = std::move(arguments)](Value* value, Recomputation& self) -> Value* {
            if (const auto* argument = dyn_cast<Argument>(value)) return arguments[argument->getArgNo()];
            return loop.counters.contains(value) ? loop.counters.emit(builder, value, step, self) : nullptr;
          }};
}

void emit_own_work(IRBuilderBase& builder, ArrayRef<Instruction*> own, ArrayRef<LoopVariable> variables,
                   ArrayRef<AllocaInst*> slots, DenseMap<const Value*, Value*> known, Recomputation& shared) {
  for (auto [variable, slot] : zip(variables, slots))
    if (variable.in_loop) known[variable.in_loop] = builder.CreateLoad(variable.type(), slot);
  auto operand_for = [&](Value* original) { return known.contains(original) ? known[original] : shared(original); };
  for (Instruction* original : own) {
    Instruction* copy = original->clone();
    for (Use& operand : copy->operands()) operand = operand_for(operand);
    known[original] = builder.Insert(copy);
  }
  for (auto [variable, slot] : zip(variables, slots))
    if (variable.last) builder.CreateStore(operand_for(variable.last), slot);
}

}  // namespace lambent::compiler::gpu
