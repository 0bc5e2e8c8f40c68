#include "optional/unused_variables.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

// Whether some path from `start` reads the variable before it writes it.
bool may_be_read(const AllocaInst& variable, const Instruction& start) {
  SetVector<const Instruction*> starts;
  starts.insert(&start);
  for (std::size_t next = 0; next < starts.size(); ++next) {
    const BasicBlock& block = *starts[next]->getParent();
    auto use = std::find_if(starts[next]->getIterator(), block.end(),
                            [&](const Instruction& each) { return getLoadStorePointerOperand(&each) == &variable; });
    if (use != block.end() && isa<LoadInst>(*use)) return true;
    if (use == block.end())
      for (const BasicBlock* successor : successors(&block)) starts.insert(&successor->front());
  }
  return false;
}

}  // namespace

std::vector<UsedVariable> take_unused_markers(Module& host) {
  struct Marker {
    UsedVariable variable;
    const AllocaInst* local;
    const Instruction* end_of_block;
  };
  std::vector<Marker> markers;
  if (Function* function = host.getFunction("lambent_must_be_unused"))
    for (User* user : make_early_inc_range(function->users())) {
      auto* call = cast<CallInst>(user);
      StringRef name;
      getConstantStringInfo(call->getArgOperand(1), name);
      markers.push_back({{call->getDebugLoc(), name.str()},
                         dyn_cast<AllocaInst>(call->getArgOperand(0)),
                         call->getParent()->getTerminator()});
      call->eraseFromParent();
    }
  std::vector<UsedVariable> used;
  for (const auto& [variable, local, end_of_block] : markers)
    if (!local || !isAllocaPromotable(local) || may_be_read(*local, *end_of_block)) used.push_back(variable);
  return used;
}

}  // namespace lambent::compiler
