#include "analysis/item_memory.hpp"

#include "ir/builtins.hpp"
#include "ir/dump.hpp"
#include "ir/layout.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/IntrinsicInst.h>

namespace lambent::compiler {

using namespace llvm;

bool has_loops(const Function& function) {
  SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> back_edges;
  FindFunctionBackedges(function, back_edges);
  return !back_edges.empty();
}

bool find_arrays(const Value& pointer, const Kernel& kernel, SmallVectorImpl<const Argument*>& arrays) {
  SmallVector<const Value*, 2> objects;
  getUnderlyingObjects(&pointer, objects, nullptr, /*MaxLookup=*/0);
  return all_of(objects, [&](const Value* object) {
    if (is_array_tag(*object)) return find_arrays(*cast<CallInst>(object)->getArgOperand(0), kernel, arrays);
    if (isa<AllocaInst, Constant>(object) || object == kernel.record()) return true;
    if (isa<Argument>(object)) arrays.push_back(cast<Argument>(object));
    return isa<Argument>(object);
  });
}

ItemMemory::ItemMemory(const Kernel& kernel) : addresses_(kernel) {
  const Value* fault_record = kernel.record();
  const DominatorTree& dominators = addresses_.dominators();
  SmallVector<const BasicBlock*> exits;
  for (const BasicBlock& block : *kernel.item)
    if (isa<ReturnInst>(block.getTerminator())) exits.push_back(&block);

  for (BasicBlock* block : ReversePostOrderTraversal(kernel.item)) {
    bool is_unconditional =
        !exits.empty() && all_of(exits, [&](const BasicBlock* exit) { return dominators.dominates(block, exit); });
    for (Instruction& instruction : *block)
      for (const Access& access : accesses_of(instruction)) {
        SmallVector<const Value*, 2> objects = objects_of(access);
        if (all_of(objects,
                   [&](const Value* object) { return isa<AllocaInst, Constant>(object) || object == fault_record; }))
          continue;
        accesses_.push_back({access, objects.size() == 1 ? dyn_cast<Argument>(objects[0]) : nullptr,
                             addresses_.along_row(*access.pointer), is_unconditional});
      }
  }
}

bool ItemMemory::may_follow(const SharedAccess& later, const SharedAccess& earlier) const {
  const BasicBlock* from = earlier.instruction().getParent();
  const BasicBlock* to = later.instruction().getParent();
  if (from == to && earlier.instruction().comesBefore(&later.instruction())) return true;
  auto [followers, is_new] = followers_.try_emplace(from);
  if (is_new) {
    df_iterator_default_set<const BasicBlock*> seen;
    for (const BasicBlock* next : successors(from))
      for (const BasicBlock* block : depth_first_ext(next, seen)) followers->second.insert(block);
  }
  return followers->second.contains(to);
}

bool ItemMemory::conflict(const SharedAccess& a, const SharedAccess& b) {
  if (!a.writes && !b.writes) return false;
  if (a.array && b.array && a.array != b.array) return !a.array->hasNoAliasAttr();
  if (!a.address || !b.address || !a.size || !b.size || !a.address->differs_only_by_offset(*b.address)) return true;
  return Span{a.address->offset, a.address->offset + *a.size}.overlaps(
      {b.address->offset, b.address->offset + *b.size});
}

bool stays_in_own_part(const Argument& array, const ItemMemory& memory,
                       function_ref<bool(const SharedAccess&)> counts) {
  const RowAddress* first = nullptr;
  Span window;
  for (const SharedAccess& access : memory.accesses()) {
    if ((access.array && access.array != &array) || !counts(access)) continue;
    if (!access.address || !access.size) return false;
    if (!first) first = &*access.address;
    if (!access.address->differs_only_by_offset(*first)) return false;
    window = window.hull({access.address->offset, access.address->offset + *access.size});
  }
  return !first || window.size() <= std::abs(first->stride);
}

bool may_wait_for_others(const Kernel& kernel, const ItemMemory& memory) {
  return any_of(instructions(*kernel.item), IsaPred<FenceInst>) ||
         any_of(memory.accesses(), [](const SharedAccess& access) {
           auto* update = dyn_cast<AtomicRMWInst>(&access.instruction());
           return !access.is_plain && !(update && update->getOrdering() == AtomicOrdering::Monotonic);
         });
}

bool sees_alignment(Function& item) {
  constexpr Align usual = Align::Constant<16>();
  auto is_distance = [](const User* user) {
    return cast<Instruction>(user)->getOpcode() == Instruction::Sub && all_of(user->operands(), IsaPred<PtrToIntInst>);
  };
  return any_of(instructions(item), [&](Instruction& each) {
    if (isa<PtrToIntInst>(each)) return !all_of(each.users(), is_distance);
    if (isa<LoadInst, StoreInst>(each))
      return getLoadStoreAlignment(&each) > usual &&
             !isa<AllocaInst, GlobalVariable>(getUnderlyingObject(getLoadStorePointerOperand(&each), 0));
    const auto* call = dyn_cast<CallInst>(&each);
    return call && (call->getIntrinsicID() == Intrinsic::ptrmask || any_of(seq(call->arg_size()), [&](unsigned number) {
                      return call->getParamAlign(number).valueOrOne() > usual;
                    }));
  });
}

void dump_addresses(const Kernel& kernel) {
  if (!dumps()) return;
  AddressModel model(kernel);
  for (const Access& access : accesses_of(*kernel.item))
    if (std::optional<Address> address = model.of(*access.pointer)) {
      address->print(errs() << (access.writes ? "; writes " : "; reads "), kernel);
      errs() << "\n";
    }
}

void find_overwritten_arrays(Kernel& kernel) {
  if (kernel.interface.dimensions != 1 || kernel.interface.groups || !kernel.interface.faults.empty()) return;
  ItemMemory memory(kernel);
  if (any_of(memory.accesses(), [](const SharedAccess& access) { return !access.array; })) return;

  for (auto [number, array] : enumerate(kernel.interface.arrays)) {
    if (array.kind == detail::array_kind::in_place && array.written_ranges.size() != 1) continue;
    std::int64_t stride = 0;
    std::vector<Span> certain;
    bool is_dense = all_of(memory.accesses(), [&, parameter = kernel.item->getArg(number)](const SharedAccess& access) {
      if (access.array != parameter) return true;
      if (access.reads || !access.address || !access.size || !access.address->has_no_row()) return false;
      if (stride == 0) stride = access.address->stride;
      Span span{access.address->offset, access.address->offset + *access.size};
      if (access.is_unconditional) certain.push_back(span);
      return access.address->stride == stride && Span{0, stride}.contains(span);
    });
    if (!is_dense || merged(certain) != std::vector<Span>{{0, stride}}) continue;
    array.overwritten_per_item = stride;
    array.read = false;
  }
}

}  // namespace lambent::compiler
