#include "backends/cpu/long_row.hpp"

#include "backends/cpu/vector/entry_values.hpp"
#include "backends/cpu/vector/prefetch.hpp"
#include "backends/cpu/vector/streaming.hpp"
#include "backends/cpu/vector/tuning.hpp"
#include "backends/cpu/vector/widen.hpp"

#include <llvm/Analysis/ValueTracking.h>

namespace lambent::compiler::cpu {

using namespace llvm;

LongRow::LongRow(const Divergence& item, const Interface& interface, PassRunner& passes, unsigned aligned_steps)
    : has_totals(any_of(interface.arrays, std::mem_fn(&ArrayParameter::holds_totals))),
      item_(item),
      aligned_steps_(aligned_steps),
      has_row_index_(interface.dimensions > 1 &&
                     item.function().arg_size() == interface.parameter_count() + interface.dimensions),
      interior_(item, passes),
      leading_store_(find_leading_store(item)),
      input_streams_(find_input_streams(usual_shapes())) {
  erase_if(input_streams_, [&](const Value* pointer) {
    const auto* array = dyn_cast<Argument>(getUnderlyingObject(pointer));
    return array && (array->getArgNo() >= interface.arrays.size() || interface.arrays[array->getArgNo()].holds_totals);
  });
  has_many_rows_ = any_of(input_streams_, [&](const Value* pointer) {
    auto is_of_same_array = [&](const Value* other) {
      return getUnderlyingObject(other) == getUnderlyingObject(pointer);
    };
    return count_if(input_streams_, is_of_same_array) > tuning::max_streams_of_array;
  });
  // The other rows of such a stencil are in the cache already.
  if (has_many_rows_) keep_foremost_streams(input_streams_, usual_shapes().function());
  if (input_streams_.size() > tuning::max_input_streams) input_streams_.clear();
  mark_streamable_stores(usual_shapes(), interface);
}

unsigned LongRow::items_in_a_line() const {
  return leading_store_ ? tuning::cache_line / item_(leading_store_->getPointerOperand()).stride : 0;
}

Value* LongRow::emit_head_length(FunctionBuilder& builder, Width width, Value* length,
                                 ArrayRef<Value*> arguments) const {
  if (!leading_store_) return builder.getInt64(0);
  Value* pointer = leading_store_->getPointerOperand();
  auto address_for = [&](ArrayRef<Value*> item) {
    return builder.CreatePtrToInt(EntryEvaluator(builder, item)(pointer), builder.getInt64Ty());
  };
  Value *address = address_for(arguments), *stride = builder.getInt64(item_(pointer).stride);
  Value* elements = builder.CreateUDiv(builder.CreateNeg(address), stride);
  unsigned granule = std::clamp(items_in_a_line(), width.lanes, width.items());
  Value* shortest = builder.getInt64(aligned_steps_ * granule);
  // Shorter rows gain if they go past the cache, and all start alike, so that the processor foresees their branches.
  if (SmallVector<Value*> next(arguments); has_row_index_ && aligned_steps_ > tuning::streamed_row_steps) {
    Value*& row = next[next.size() - 2];
    row = builder.CreateAdd(row, ConstantInt::get(row->getType(), 1));
    Value* drift = builder.CreateAnd(builder.CreateSub(address_for(next), address), tuning::cache_line - 1);
    shortest = builder.CreateSelect(builder.CreateAnd(builder.CreateIsNull(builder.CreateFreeze(drift)),
                                                      builder.CreateICmpULT(builder.cache_bytes_per_item(), stride)),
                                    builder.getInt64(tuning::streamed_row_steps * granule), shortest);
  }
  return builder.CreateSelect(builder.CreateICmpUGE(length, shortest), builder.CreateAnd(elements, granule - 1),
                              builder.getInt64(0));
}

void LongRow::emit_prefetches(FunctionBuilder& builder, Width width, ArrayRef<Value*> arguments) const {
  if (input_streams_.empty()) return;
  std::int64_t bytes_per_item = 0;
  for (Value* pointer : input_streams_) bytes_per_item += usual_shapes()(pointer).stride;
  BasicBlock *fetch = builder.add_block("prefetch"), *after = builder.add_block("prefetched");
  builder.CreateCondBr(builder.CreateICmpULT(builder.cache_bytes_per_item(), builder.getInt64(bytes_per_item)), fetch,
                       after);
  builder.SetInsertPoint(fetch);
  EntryEvaluator evaluate(builder, arguments);
  for (Value* pointer : input_streams_)
    for (std::int64_t offset = 0; offset < usual_shapes()(pointer).stride * width.items(); offset += tuning::cache_line)
      emit_prefetch(builder,
                    builder.CreatePtrAdd(evaluate(pointer), builder.getInt64(tuning::prefetch_distance + offset)));
  builder.CreateBr(after);
  builder.SetInsertPoint(after);
}

void LongRow::emit_prefetches_for_run(FunctionBuilder& builder, unsigned items, SmallVector<Value*> first) const {
  if (Value* index = first.back(); interior_.shapes()) first.push_back(index);
  emit_prefetches(builder, {items, 1}, first);
}

// One test serves a stretch of vectors. The first is a single vector. The next is as long as may be, but for the row's
// last vector, where a border is likely; it shrinks until it is clear. A wrap is not likely anywhere.
Value* LongRow::emit_unmasked(FunctionBuilder& builder, VectorUnit unit, Width width, Value* start, Value* limit,
                              ArgumentsAt arguments_at) const {
  Value* vector = builder.getInt64(width.items());
  auto whole = [&](Value* items) { return builder.CreateAnd(items, -std::uint64_t{width.items()}); };
  auto emit_stretch = [&](Value* from, Value* to, Value* first_index) {
    builder.emit_steps(from, to, width.items(), [&](Value* position) {
      SmallVector<Value*> arguments = arguments_at(position);
      if (first_index) arguments.push_back(first_index);
      emit_prefetches(builder, width, arguments);
      builder.CreateCall(&widen(usual_shapes(), unit, width, /*is_partial=*/false), arguments);
    });
  };
  Value* end = builder.CreateAdd(start, whole(builder.CreateSub(limit, start)));
  if (!interior_.shapes()) return emit_stretch(start, end, nullptr), end;

  BasicBlock *before = builder.GetInsertBlock(), *step = builder.add_block("stretch"),
             *test = builder.add_block("test"), *clear = builder.add_block("clear"),
             *shorter = builder.add_block("shorter"), *rest = builder.add_block("rest");
  builder.CreateBr(step);
  builder.SetInsertPoint(step);
  PHINode *position = builder.CreatePHI(start->getType(), 3, "position"),
          *most = builder.CreatePHI(start->getType(), 3, "most");
  auto go_on = [&](BasicBlock* from, Value* next, Value* next_most) {
    position->addIncoming(next, from);
    most->addIncoming(next_most, from);
  };
  go_on(before, start, builder.getInt64(tests_its_index() ? 0 : Interior::longest_stretch));
  builder.CreateCondBr(builder.CreateICmpULT(position, end), test, rest);

  builder.SetInsertPoint(test);
  Value* but_last =
      builder.CreateSub(builder.CreateSub(end, position), tests_its_index() ? vector : builder.getInt64(0));
  Value* items = builder.CreateBinaryIntrinsic(Intrinsic::umax,
                                               builder.CreateBinaryIntrinsic(Intrinsic::umin, but_last, most), vector);
  Value* next = builder.CreateNUWAdd(position, items);
  SmallVector<Value*> first = arguments_at(position), last = arguments_at(builder.CreateSub(next, builder.getInt64(1)));
  builder.CreateCondBr(interior_.emit_test(builder, first, last), clear, shorter);

  builder.SetInsertPoint(clear);
  emit_stretch(position, next, first.back());
  go_on(builder.GetInsertBlock(), next,
        builder.CreateSelect(builder.CreateIsNull(most), builder.getInt64(Interior::longest_stretch), most));
  builder.CreateBr(step);

  builder.SetInsertPoint(shorter);
  go_on(shorter, position, builder.CreateBinaryIntrinsic(Intrinsic::umax, whole(builder.CreateLShr(items, 2)), vector));
  builder.CreateCondBr(builder.CreateICmpEQ(items, vector), rest, step);

  builder.SetInsertPoint(rest);
  return position;
}

void LongRow::emit(FunctionBuilder& builder, VectorUnit unit, Width width, Value* length,
                   ArgumentsAt arguments_at) const {
  Value* zero = builder.getInt64(0);
  SmallVector<Value*> row = arguments_at(zero);
  Value* head = emit_head_length(builder, width, length, row);
  // Where the rest goes past the cache, nothing else would fetch the line that the row ends in.
  if (leading_store_) {
    SmallVector<Value*> end = arguments_at(builder.CreateSub(length, builder.getInt64(1)));
    emit_prefetch(builder, EntryEvaluator(builder, end)(leading_store_->getPointerOperand()));
  }
  Value* unmasked_end = builder.CreateSelect(interior_.emit_row_test(builder, row, width.items()), length, zero);
  BasicBlock *before = builder.GetInsertBlock(), *resume = builder.add_block("vectors"),
             *masked = builder.add_block("masked"), *done = builder.add_block("vectors_done");
  builder.CreateBr(resume);

  builder.SetInsertPoint(resume);
  PHINode* start = builder.CreatePHI(zero->getType(), 2, "start");
  Value* is_head = builder.CreateICmpULT(start, head);
  Value* limit =
      builder.CreateSelect(is_head, start, builder.CreateBinaryIntrinsic(Intrinsic::umax, start, unmasked_end));
  Value* position = emit_unmasked(builder, unit, width, start, limit, arguments_at);
  builder.CreateCondBr(builder.CreateICmpEQ(position, length), done, masked);

  builder.SetInsertPoint(masked);
  Value* left = builder.CreateSub(builder.CreateSelect(is_head, head, length), position);
  start->addIncoming(zero, before);
  auto take = [&](Value* count, Function& items, ArrayRef<Value*> further) {
    SmallVector<Value*> arguments = arguments_at(position);
    append_range(arguments, further);
    builder.CreateCall(&items, arguments);
    start->addIncoming(builder.CreateNUWAdd(position, count), builder.GetInsertBlock());
    builder.CreateBr(resume);
  };
  // A border that one vector has not passed may be as wide as the row.
  if (interior_.has_borders_in_loops() && width.parts > 1) {
    BasicBlock *wide = builder.add_block("wide_border"), *narrow = builder.add_block("narrow_border");
    Value* items = builder.getInt64(width.items());
    builder.CreateCondBr(builder.CreateAnd({builder.CreateICmpEQ(position, start), builder.CreateIsNotNull(start),
                                            builder.CreateICmpUGE(left, items)}),
                         wide, narrow);
    builder.SetInsertPoint(wide);
    take(items, widen(item_, unit, width, /*is_partial=*/false), {});
    builder.SetInsertPoint(narrow);
  }
  Value* count = builder.CreateBinaryIntrinsic(Intrinsic::umin, left, builder.getInt64(width.lanes));
  take(count, widen(item_, unit, {width.lanes, 1}, /*is_partial=*/true),
       builder.CreateTrunc(count, builder.getInt32Ty()));

  builder.SetInsertPoint(done);
}

}  // namespace lambent::compiler::cpu
