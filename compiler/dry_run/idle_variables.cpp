#include "dry_run/idle_variables.hpp"

#include "dry_run/reaches.hpp"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/ValueHandle.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

// Returns false if the address has any other use.
bool find_loads_and_writes(Value& address, SmallVectorImpl<Instruction*>& found) {
  return all_of(address.uses(), [&](Use& use) {
    auto* user = cast<Instruction>(use.getUser());
    if (isa<GetElementPtrInst>(user)) return find_loads_and_writes(*user, found);
    found.push_back(user);
    return isa<LoadInst>(user) || (isa<StoreInst>(user) && use.getOperandNo() == StoreInst::getPointerOperandIndex()) ||
           (isa<MemIntrinsic>(user) && use.getOperandNo() == 0);
  });
}

// Returns the unknown values that take the place of its loads.
SmallVector<WeakVH> take_out(Value& variable) {
  SmallVector<Instruction*> accesses;
  find_loads_and_writes(variable, accesses);
  SmallVector<WeakVH> unknowns;
  for (Instruction* access : accesses) {
    IRBuilder<> builder(access);
    if (isa<LoadInst>(access))
      access->replaceAllUsesWith(unknowns.emplace_back(emit_unknown(builder, access->getType())));
    access->eraseFromParent();
  }
  return unknowns;
}

}  // namespace

void remove_idle_variables(Function& item, function_ref<void(Function&)> cut) {
  SmallVector<Value*> idle;
  for (Instruction& variable : item.getEntryBlock())
    if (SmallVector<Instruction*> accesses; isa<AllocaInst>(variable) && find_loads_and_writes(variable, accesses))
      idle.push_back(&variable);

  // A copy does without them all. Any whose values it still needs comes back, and may then need others.
  for (std::size_t tried = 0; !idle.empty() && tried != idle.size();) {
    tried = idle.size();
    ValueToValueMapTy copies;
    Function& trial = *CloneFunction(&item, copies);
    DenseMap<Value*, SmallVector<WeakVH>> unknowns;
    for (Value* variable : idle) unknowns[variable] = take_out(*copies[variable]);
    cut(trial);
    erase_if(idle,
             [&](Value* variable) { return any_of(unknowns[variable], [](Value* left) { return left != nullptr; }); });
    trial.eraseFromParent();
  }
  if (idle.empty()) return;
  for (Value* variable : idle) take_out(*variable);
  cut(item);
}

}  // namespace lambent::compiler
