#include "backends/cpu/local_atomics.hpp"

#include "ir/access.hpp"
#include "ir/local_memory.hpp"
#include "ir/small_atomics.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Instructions.h>

namespace lambent::compiler::cpu {

using namespace llvm;

void mark_local_atomics(Function& item) {
  for (const Access& access : accesses_of(item)) {
    if (!access.instruction().isAtomic()) continue;
    SmallVector<const Value*, 2> objects;
    getUnderlyingObjects(access.pointer->get(), objects, nullptr, /*MaxLookup=*/0);
    if (!all_of(objects, [](const Value* object) { return is_local(*object); })) continue;
    if (auto* update = dyn_cast<AtomicRMWInst>(&access.instruction()))
      update->setSyncScopeID(SyncScope::SingleThread);
    else if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(&access.instruction()))
      exchange->setSyncScopeID(SyncScope::SingleThread);
    else
      make_non_atomic(access.instruction());
  }
}

void lower_local_atomics(Function& function) {
  for (const Access& access : accesses_of(function))
    if (getAtomicSyncScopeID(&access.instruction()) == SyncScope::SingleThread) make_non_atomic(access.instruction());
}

}  // namespace lambent::compiler::cpu
