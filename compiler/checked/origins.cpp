#include "checked/origins.hpp"

#include "versions/llvm.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/Utils/Local.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

constexpr Value* Origin::* origin_parts[] = {&Origin::array, &Origin::offset, &Origin::bytes};

// Whether a pointer into the array goes where `Origins::trace` cannot follow it.
bool is_hidden(const Value& start) {
  SmallSetVector<const Value*, 16> derived;
  derived.insert(&start);
  for (std::size_t next = 0; next < derived.size(); ++next)
    for (const Use& use : derived[next]->uses()) {
      const User* user = use.getUser();
      if (isa<IntToPtrInst, InsertValueInst, InsertElementInst, FreezeInst>(user)) return true;
      if (isa<StoreInst>(user) && use.getOperandNo() == 0) return true;
      if (const auto* call = dyn_cast<IntrinsicInst>(user); call && call->getType()->isPointerTy()) return true;
      bool is_distance = Operator::getOpcode(user) == Instruction::Sub && isa<PtrToIntOperator>(user->getOperand(1));
      if (!is_distance && isa<GEPOperator, PHINode, SelectInst, CastInst, BinaryOperator, ConstantExpr>(user))
        derived.insert(user);
    }
  return false;
}

Origin choose(IRBuilderBase& builder, Value* condition, const Origin& if_true, const Origin& if_false) {
  Origin chosen;
  for (auto part : origin_parts) chosen.*part = builder.CreateSelect(condition, if_true.*part, if_false.*part);
  return chosen;
}

// In bytes; 0 inside.
Value* distance_from_array(IRBuilderBase& builder, const Origin& origin) {
  Value* past_end = builder.CreateAdd(builder.CreateSub(origin.offset, origin.bytes), builder.getInt64(1));
  return builder.CreateBinaryIntrinsic(Intrinsic::smax, builder.CreateNeg(origin.offset),
                                       builder.CreateBinaryIntrinsic(Intrinsic::smax, past_end, builder.getInt64(0)));
}

}  // namespace

Origins::Origins(Function& item, ArrayTags& tags) : item_(item), tags_(tags) {
  SmallVector<Value*> hidden;
  for (Instruction& instruction : instructions(item)) {
    bool is_tag = is_array_tag(instruction);
    if ((!is_tag && !isa<AllocaInst>(instruction)) || !is_hidden(instruction)) continue;
    if (is_tag && is_unplaced(instruction)) return;
    hidden.push_back(&instruction);
  }
  for (GlobalVariable& global : item.getParent()->globals()) {
    if (!is_hidden(global)) continue;
    if (!tags.find(global)) return;
    hidden.push_back(&global);
  }
  kept_in_memory_ = std::move(hidden);
}

bool Origins::is_unplaced(Value& start) const {
  const KnownArray& array = tags_[tags_.find(start)->array];
  return array.is_nested || !array.has_size;
}

Origins::Trace Origins::trace(Value& pointer) const {
  Trace found;
  SmallSetVector<Value*, 8> seen;
  seen.insert(&pointer);
  for (std::size_t next = 0; next < seen.size(); ++next) {
    Value* value = seen[next];
    if (auto* address = dyn_cast<GEPOperator>(value))
      seen.insert(address->getPointerOperand());
    else if (auto* phi = dyn_cast<PHINode>(value))
      seen.insert(phi->op_begin(), phi->op_end());
    else if (auto* choice = dyn_cast<SelectInst>(value))
      seen.insert(choice->op_begin() + 1, choice->op_end());
    else if (tags_.find(*value))
      found.starts.push_back(value);
    else if (isa<Argument, GlobalVariable>(value))
      return {};  // Lambent's own memory
    else
      found.is_lost |= !isa<ConstantData>(value);
  }
  if (!found.is_lost) return found;
  if (!kept_in_memory_ || any_of(found.starts, [&](Value* start) { return is_unplaced(*start); })) return {};
  for (Value* start : *kept_in_memory_)
    if (!is_contained(found.starts, start)) found.starts.push_back(start);
  return found;
}

Origin Origins::follow_phi(PHINode& phi) {
  IRBuilder<> builder(&phi);
  Origin merged;
  for (auto part : origin_parts)
    merged.*part = builder.CreatePHI(builder.getIntNTy(part == &Origin::array ? 32 : 64), phi.getNumIncomingValues());
  origins_[&phi] = merged;
  for (auto [value, block] : zip(phi.incoming_values(), phi.blocks())) {
    Origin incoming = follow(*value);
    for (auto part : origin_parts) cast<PHINode>(merged.*part)->addIncoming(incoming.*part, block);
  }
  return merged;
}

Origin Origins::follow(Value& pointer) {
  if (auto known = origins_.find(&pointer); known != origins_.end()) return known->second;
  if (auto* phi = dyn_cast<PHINode>(&pointer)) return follow_phi(*phi);
  // All that concerns a constant folds.
  IRBuilder<> builder(isa<Instruction>(pointer) ? cast<Instruction>(&pointer) : &item_.getEntryBlock().front());
  Origin origin{builder.getInt32(0), builder.getInt64(0), builder.getInt64(0)};
  if (auto* address = dyn_cast<GEPOperator>(&pointer)) {
    origin = follow(*address->getPointerOperand());
    origin.offset = builder.CreateAdd(origin.offset,
                                      emitGEPOffset(&builder, item_.getDataLayout(), address, /*NoAssumptions=*/true));
  } else if (auto* choice = dyn_cast<SelectInst>(&pointer)) {
    Origin if_true = follow(*choice->getTrueValue());
    origin = choose(builder, choice->getCondition(), if_true, follow(*choice->getFalseValue()));
  } else if (std::optional<ArrayTags::Tag> tag = tags_.find(pointer)) {
    origin.array = builder.getInt32(tag->array);
    origin.bytes = builder.CreateMul(tag->count, builder.getInt64(tags_[tag->array].element_size));
  }
  return origins_[&pointer] = origin;
}

Origin Origins::origin_of(Value& pointer, IRBuilderBase& at_use) {
  Trace found = trace(pointer);
  if (!found.is_lost) return follow(pointer);
  Origin nearest;
  for (Value* start : found.starts) {
    Origin origin = follow(*start);
    origin.offset = at_use.CreatePtrDiff(at_use.getInt8Ty(), &pointer, start);
    if (nearest.array) {
      Value* is_nearer =
          at_use.CreateICmpULT(distance_from_array(at_use, origin), distance_from_array(at_use, nearest));
      origin = choose(at_use, is_nearer, origin, nearest);
    }
    nearest = origin;
  }
  return nearest;
}

std::optional<Element> Origins::element_at(Value& pointer, std::int64_t size) {
  OffsetTerms terms;
  APInt within(64, 0);
  Value* start = &pointer;
  for (; isa<GEPOperator>(start); start = cast<GEPOperator>(start)->getPointerOperand())
    if (!cast<GEPOperator>(start)->collectOffset(item_.getDataLayout(), 64, terms, within)) return std::nullopt;
  std::optional<ArrayTags::Tag> tag = tags_.find(*start);
  if (!tag || terms.size() != 1) return std::nullopt;
  auto& [index, scale] = terms.front();
  std::int64_t element_size = tags_[tag->array].element_size;
  if (scale != element_size || !index->getType()->isIntegerTy(64) || within.isNegative() ||
      within.sgt(element_size - size))
    return std::nullopt;
  return Element{*tag, index};
}

}  // namespace lambent::compiler
