#include "backends/opencl/lower/aliasing.hpp"

#include "backends/opencl/lower/rewriting.hpp"
#include "versions/llvm.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TypeBasedAliasAnalysis.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

namespace lambent::compiler::opencl {
namespace {

using namespace llvm;

// Accesses that no test below tells apart.
struct Group {
  Type* type = nullptr;
  SmallVector<const Value*> objects;
  SmallVector<const Instruction*> members;
  bool writes = false;
  bool is_punned = false;
};

bool may_overlap(const Value* first, const Value* second) {
  if (first == second) return true;
  if (first->getType() != second->getType()) return false;
  if (!isa<Argument, AllocaInst>(first) || !isa<Argument, AllocaInst>(second)) return true;
  if (first->getType()->getPointerAddressSpace() == local_space) return false;
  return !isIdentifiedObject(first) && !isIdentifiedObject(second);
}

// LLVM's answers about offsets hold only within one iteration of a loop, so this asks about objects and C++ types.
bool may_meet(const Group& first, const Group& second) {
  bool share_object = any_of(first.objects, [&](const Value* object) {
    return any_of(second.objects, [&](const Value* other) { return may_overlap(object, other); });
  });
  if (!share_object) return false;
  static const TargetLibraryInfoImpl no_library = unknown_library();
  TargetLibraryInfo library(no_library);
  AAResults results(library);
  TypeBasedAAResult by_type = type_based_aliasing();
  results.addAAResult(by_type);
  return !results.isNoAlias(MemoryLocation::get(first.members[0]), MemoryLocation::get(second.members[0]));
}

}  // namespace

Accesses find_punned_accesses(Function& function) {
  MapVector<std::tuple<const Value*, Type*, MDNode*>, Group> groups;
  for (Instruction& access : instructions(function)) {
    if (!isa<LoadInst, StoreInst>(access) || getLoadStoreType(&access)->isIntegerTy(8)) continue;
    const Value* base = getUnderlyingObject(getLoadStorePointerOperand(&access), /*MaxLookup=*/0);
    Group& group = groups[{base, getLoadStoreType(&access), access.getMetadata(LLVMContext::MD_tbaa)}];
    if (group.members.empty()) getUnderlyingObjects(base, group.objects, nullptr, /*MaxLookup=*/0);
    group.type = getLoadStoreType(&access);
    group.members.push_back(&access);
    group.writes |= isa<StoreInst>(access);
  }

  Accesses punned;
  auto kinds = make_second_range(groups);
  for (auto first = kinds.begin(); first != kinds.end(); ++first) {
    for (Group& second : make_range(std::next(first), kinds.end())) {
      if ((*first).is_punned) break;
      if (second.is_punned || (*first).type == second.type || !((*first).writes || second.writes) ||
          !may_meet(*first, second))
        continue;
      Group& rarer = (*first).members.size() < second.members.size() ? *first : second;
      rarer.is_punned = true;
      punned.insert(rarer.members.begin(), rarer.members.end());
    }
  }
  return punned;
}

}  // namespace lambent::compiler::opencl
