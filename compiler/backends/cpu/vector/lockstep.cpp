#include "backends/cpu/vector/lockstep.hpp"

#include <llvm/IR/CFG.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

namespace lambent::compiler::cpu {

using namespace llvm;

Function& run_in_lockstep(Function& straight, unsigned count) {
  while (BasicBlock* next = straight.getEntryBlock().getSingleSuccessor()) MergeBlockIntoPredecessor(next);
  SmallVector<Type*> types;
  for (unsigned call = 0; call < count; ++call) append_range(types, straight.getFunctionType()->params());
  Function& all = *Function::Create(FunctionType::get(straight.getReturnType(), types, false),
                                    Function::InternalLinkage, "rows", straight.getParent());
  std::vector<ValueToValueMapTy> copies(count);
  for (Argument& argument : all.args())
    copies[argument.getArgNo() / straight.arg_size()][straight.getArg(argument.getArgNo() % straight.arg_size())] =
        &argument;

  IRBuilder<> builder(BasicBlock::Create(all.getContext(), "start", &all));
  for (Instruction& instruction : drop_end(straight.getEntryBlock()))
    for (ValueToValueMapTy& own : copies) {
      Instruction* copy = builder.Insert(instruction.clone(), instruction.getName());
      RemapInstruction(copy, own, RF_NoModuleLevelChanges);
      own[&instruction] = copy;
    }
  builder.CreateRetVoid();
  return all;
}

bool is_straight(const Function& function) {
  return all_of(function, [](const BasicBlock& block) { return succ_size(&block) <= 1; });
}

}  // namespace lambent::compiler::cpu
