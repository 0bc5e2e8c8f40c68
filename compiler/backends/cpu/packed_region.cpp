#include "backends/cpu/packed_region.hpp"

#include "backends/cpu/value_packing.hpp"
#include "backends/cpu/vector/memory.hpp"
#include "backends/cpu/vector/normal_form.hpp"
#include "backends/cpu/vector/tuning.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace lambent::compiler::cpu {
namespace {

using namespace llvm;

// A copy of a small struct loads wide integers, and takes the members out of those.
void load_members_singly(Function& function) {
  using namespace PatternMatch;
  for (Instruction& member : make_early_inc_range(instructions(function))) {
    if (!isa<BitCastInst, TruncInst>(member) || !is_vector_element(*member.getType())) continue;
    Value* whole = member.getOperand(0);
    std::uint64_t shift = 0;
    if (!match(whole, m_LShr(m_Value(whole), m_ConstantInt(shift)))) whole = member.getOperand(0);
    auto* load = dyn_cast<LoadInst>(whole);
    if (!load || !load->isSimple() || shift % 8 != 0 ||
        shift + member.getType()->getScalarSizeInBits() > load->getType()->getScalarSizeInBits())
      continue;
    IRBuilder<> builder(load);
    Value* place = builder.CreateConstGEP1_64(builder.getInt8Ty(), load->getPointerOperand(), shift / 8);
    member.replaceAllUsesWith(
        builder.CreateAlignedLoad(member.getType(), place, commonAlignment(load->getAlign(), shift / 8)));
    member.eraseFromParent();
  }
}

// The stores to the record in a block, by their offsets. Empty if one of its places may be used again after a store.
std::map<std::int64_t, StoreInst*> stores_to(const Argument& record, BasicBlock& block) {
  std::map<std::int64_t, StoreInst*> stores;
  for (Instruction& instruction : block) {
    if (!may_use(instruction, record)) continue;
    std::int64_t offset = 0;
    const Value* place = getLoadStorePointerOperand(&instruction);
    if (GetPointerBaseWithConstantOffset(place, offset, block.getDataLayout()) != &record || stores.contains(offset))
      return {};
    if (auto* store = dyn_cast<StoreInst>(&instruction)) stores[offset] = store;
  }
  return stores;
}

// Moves them to the end of their block, and returns the runs of like values that fill a vector, or part of one.
SmallVector<SmallVector<StoreInst*>> gather_stores(Argument& record, VectorUnit unit) {
  SmallVector<SmallVector<StoreInst*>> runs;
  for (BasicBlock& block : *record.getParent()) {
    std::int64_t end = -1;
    for (auto [offset, store] : stores_to(record, block)) {
      store->moveBefore(block, block.getTerminator()->getIterator());
      Value* value = store->getValueOperand();
      if (!is_vector_element(*value->getType()) || value->getType()->isPointerTy()) continue;
      unsigned bits = value->getType()->getScalarSizeInBits();
      if (offset != end || runs.back().size() * bits == unit.bits ||
          (value != runs.back()[0]->getValueOperand() && !are_alike(value, runs.back()[0]->getValueOperand())))
        runs.emplace_back();
      runs.back().push_back(store);
      end = offset + bits / 8;
    }
  }
  erase_if(runs, [](ArrayRef<StoreInst*> run) { return run.size() == 1; });
  return runs;
}

}  // namespace

ItemRecord::ItemRecord(ArrayRef<GroupRegions::Slot> slots) {
  // The slots are listed from the last value to the first. Larger ones go first, which keeps all aligned.
  SmallVector<unsigned> order;
  for (unsigned slot : reverse(seq<unsigned>(slots.size())))
    if (slots[slot].bytes != 0 && !slots[slot].is_variable) order.push_back(slot);
  auto rank = [&](unsigned slot) {
    return std::pair(countr_zero(slots[slot].bytes), slots[slot].type->isFloatingPointTy());
  };
  stable_sort(order, [&](unsigned some, unsigned other) { return rank(some) > rank(other); });
  for (unsigned slot : order) offsets[slot] = std::exchange(bytes, bytes + slots[slot].bytes);
  bytes = alignTo(bytes, tuning::cache_line);
}

Function& pack_region(const GroupRegions::Region& region, const ItemRecord& record, VectorUnit unit,
                      PassRunner& passes) {
  ValueToValueMapTy copies;
  Function& function = *CloneFunction(region.function, copies);
  IRBuilder<> builder(&*function.getEntryBlock().getFirstInsertionPt());
  Argument* items = std::prev(function.arg_end());
  items->replaceAllUsesWith(builder.getInt64(1));
  Argument* start = nullptr;
  for (auto [slot, parameter] : zip(region.used_slots, make_range(items - region.used_slots.size(), items))) {
    if (!record.offsets.contains(slot)) continue;
    if (!start) start = &parameter;
    Value* place = builder.Insert(
        GetElementPtrInst::CreateInBounds(builder.getInt8Ty(), start, builder.getInt64(record.offsets.lookup(slot))));
    parameter.replaceUsesWithIf(place, [&](Use& use) { return use.getUser() != place; });
  }
  passes.run(function, "early-cse<memssa>,combine");
  load_members_singly(function);
  passes.run(function, "adce");
  if (start) pack_stores(gather_stores(*start, unit), *start);
  passes.run(function, "adce,combine,early-cse<memssa>,adce");
  normalize_control_flow(function, passes);
  return function;
}

}  // namespace lambent::compiler::cpu
