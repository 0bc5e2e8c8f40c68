#include "updates/combining/table_cache.hpp"

#include "ir/shared_update.hpp"

namespace lambent::compiler {

using namespace llvm;
using detail::update_kind;

TableCache::TableCache(StructuredBuilder& builder, const detail::update_target& table, Value* array, CacheLayout layout,
                       Value*& room)
    : builder_(builder),
      table_(table),
      array_(array),
      layout_(layout),
      type_(number_type(table.kind, std::max(table.size, 4U), builder.getContext())),
      numbers_(room),
      tags_(builder.CreateGEP(type_, numbers_, builder.CreateMul(layout.slots, layout.copies))) {
  room = builder.CreateGEP(builder.getInt32Ty(), tags_, layout.slots);
  if (layout.is_shared) return;
  Type* own_type = number_type(table.kind, table.size, builder.getContext());
  missed_offsets_ = builder.variable(ArrayType::get(builder.getInt64Ty(), most_missed), "missed_offsets");
  missed_operands_ = builder.variable(ArrayType::get(own_type, most_missed), "missed_operands");
  missed_count_ = builder.variable(builder.getInt64(0), "missed");
}

void TableCache::miss(Value* offset, Value* operand) {
  if (layout_.is_shared)
    return emit_atomic_update(builder_, table_.kind, builder_.CreatePtrAdd(array_, offset), operand);
  Value* count = builder_.get(missed_count_);
  builder_.CreateStore(offset, builder_.CreateGEP(offset->getType(), missed_offsets_, count));
  builder_.CreateStore(operand, builder_.CreateGEP(operand->getType(), missed_operands_, count));
  builder_.set(missed_count_, builder_.CreateAdd(count, builder_.getInt64(1)));
  builder_.when(builder_.CreateICmpEQ(count, builder_.getInt64(most_missed - 1)), [&] { apply_missed(); });
}

// A processor's atomic waits for all before it, so their lines are fetched together first.
void TableCache::apply_missed() {
  Type* type = number_type(table_.kind, table_.size, builder_.getContext());
  auto for_each_missed = [&](function_ref<void(Value * place, Value * number)> visit) {
    builder_.for_each(builder_.getInt64(0), builder_.get(missed_count_), builder_.getInt64(1), [&](Value* number) {
      Value* offset = builder_.CreateLoad(builder_.getInt64Ty(),
                                          builder_.CreateGEP(builder_.getInt64Ty(), missed_offsets_, number));
      visit(builder_.CreatePtrAdd(array_, offset), number);
    });
  };
  for_each_missed([&](Value* place, Value*) { builder_.CreateLoad(type, place, /*isVolatile=*/true); });
  for_each_missed([&](Value* place, Value* number) {
    emit_atomic_update(builder_, table_.kind, place,
                       builder_.CreateLoad(type, builder_.CreateGEP(type, missed_operands_, number)));
  });
  builder_.set(missed_count_, builder_.getInt64(0));
}

void TableCache::clear() {
  builder_.for_each(layout_.local_id, layout_.slots, layout_.group_size, [&](Value* slot) {
    builder_.CreateStore(builder_.getInt32(0), builder_.CreateGEP(builder_.getInt32Ty(), tags_, slot));
  });
  builder_.for_each(layout_.local_id, builder_.CreateMul(layout_.slots, layout_.copies), layout_.group_size,
                    [&](Value* position) {
                      builder_.CreateStore(identity(table_.kind, type_), builder_.CreateGEP(type_, numbers_, position));
                    });
}

// Elements that lie a multiple of the slots apart are spread by a hash of that multiple.
Value* TableCache::slot_of(Value* offset) {
  constexpr std::uint32_t golden_ratio = 0x9e3779b1;
  Value* element = builder_.CreateLShr(offset, Log2_32(table_.size));
  Value* lap = builder_.CreateAnd(element, builder_.CreateNeg(layout_.slots));
  Value* shift = builder_.CreateLShr(builder_.CreateMul(lap, builder_.getInt32(golden_ratio)), 19);
  return builder_.CreateAnd(builder_.CreateAdd(element, shift),
                            builder_.CreateSub(layout_.slots, builder_.getInt32(1)));
}

Value* TableCache::number_at(Value* slot, Value* copy) {
  return builder_.CreateGEP(type_, numbers_, builder_.CreateNSWAdd(builder_.CreateNSWMul(slot, layout_.copies), copy));
}

void TableCache::add(Value* offset, Value* operand) {
  StructuredBuilder& builder = builder_;
  Type* word = builder.getInt32Ty();
  Value* fits = builder.CreateICmpULT(offset, builder.getInt64(std::numeric_limits<std::uint32_t>::max()));
  Value* wanted = builder.CreateAdd(builder.CreateTrunc(offset, word), builder.getInt32(1), "tag");
  Value* slot = slot_of(builder.CreateTrunc(offset, word));
  Value* tag = builder.CreateGEP(word, tags_, slot);
  // A stale 0 does no harm, and a tag changes only once.
  AllocaInst* owner = builder.variable(builder.CreateLoad(word, tag), "owner");
  builder.when(builder.CreateAnd(builder.CreateIsNull(builder.get(owner)), fits), [&] {
    builder.set(owner, wanted);
    if (!layout_.is_shared) return void(builder.CreateStore(wanted, tag));
    Value* claim = builder.CreateAtomicCmpXchg(tag, builder.getInt32(0), wanted, Align(4), AtomicOrdering::Monotonic,
                                               AtomicOrdering::Monotonic);
    builder.set(owner, builder.CreateSelect(builder.CreateExtractValue(claim, 1), wanted,
                                            builder.CreateExtractValue(claim, 0)));
  });
  builder.when(
      builder.CreateAnd(builder.CreateICmpEQ(builder.get(owner), wanted), fits),
      [&] {
        Value* copy = builder.CreateAnd(layout_.local_id, builder.CreateSub(layout_.copies, builder.getInt32(1)));
        Value* number = number_at(slot, copy);
        bool is_signed = table_.kind == update_kind::signed_min || table_.kind == update_kind::signed_max;
        Value* wide = table_.size < 4 ? builder.CreateIntCast(operand, type_, is_signed) : operand;
        if (layout_.is_shared) return emit_atomic_update(builder, table_.kind, number, wide);
        builder.CreateStore(emit_combination(builder, table_.kind, builder.CreateLoad(type_, number), wide), number);
      },
      [&] { miss(offset, operand); });
}

void TableCache::flush() {
  StructuredBuilder& builder = builder_;
  if (!layout_.is_shared) apply_missed();
  builder.for_each(layout_.local_id, layout_.slots, layout_.group_size, [&](Value* slot) {
    Value* tag = builder.CreateLoad(builder.getInt32Ty(), builder.CreateGEP(builder.getInt32Ty(), tags_, slot), "tag");
    builder.when(builder.CreateIsNotNull(tag), [&] {
      AllocaInst* total = builder.variable(identity(table_.kind, type_), "total");
      builder.for_each(builder.getInt32(0), layout_.copies, builder.getInt32(1), [&](Value* step) {
        // Neighbours start at different copies, and so in different banks.
        Value* copy =
            builder.CreateAnd(builder.CreateAdd(step, slot), builder.CreateSub(layout_.copies, builder.getInt32(1)));
        Value* number = builder.CreateLoad(type_, number_at(slot, copy));
        builder.set(total, emit_combination(builder, table_.kind, builder.get(total), number));
      });
      Value* offset = builder.CreateZExt(builder.CreateSub(tag, builder.getInt32(1)), builder.getInt64Ty());
      emit_atomic_update(
          builder, table_.kind, builder.CreatePtrAdd(array_, offset),
          builder.CreateTrunc(builder.get(total), number_type(table_.kind, table_.size, builder.getContext())));
    });
  });
}

}  // namespace lambent::compiler
