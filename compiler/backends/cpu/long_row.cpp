#include "backends/cpu/long_row.hpp"

#include "backends/cpu/vector/entry_values.hpp"
#include "backends/cpu/vector/prefetch.hpp"
#include "backends/cpu/vector/streaming.hpp"
#include "backends/cpu/vector/tuning.hpp"
#include "backends/cpu/vector/widen.hpp"

#include <llvm/Analysis/ValueTracking.h>

namespace lambent::compiler::cpu {

using namespace llvm;

LongRow::LongRow(const Divergence& item, const Interface& interface, PassRunner& passes)
    : has_totals(any_of(interface.arrays, std::mem_fn(&ArrayParameter::holds_totals))),
      item_(item),
      interior_(item, passes),
      leading_store_(find_leading_store(item)),
      input_streams_(find_input_streams(usual_shapes())) {
  erase_if(input_streams_, [&](const Value* pointer) {
    const auto* array = dyn_cast<Argument>(getUnderlyingObject(pointer));
    return array && array->getArgNo() < interface.arrays.size() && interface.arrays[array->getArgNo()].holds_totals;
  });
  mark_streamable_stores(usual_shapes(), interface);
}

Value* LongRow::emit_head_length(FunctionBuilder& builder, Width width, Value* length,
                                 ArrayRef<Value*> arguments) const {
  if (!leading_store_) return builder.getInt64(0);
  Value* pointer = leading_store_->getPointerOperand();
  Value* address = builder.CreatePtrToInt(EntryEvaluator(builder, arguments)(pointer), builder.getInt64Ty());
  Value* elements = builder.CreateUDiv(builder.CreateNeg(address), builder.getInt64(item_(pointer).stride));
  return builder.CreateSelect(
      builder.CreateICmpUGE(length, builder.getInt64(tuning::aligned_row_steps * width.items())),
      builder.CreateAnd(elements, width.lanes - 1), builder.getInt64(0));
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

void LongRow::emit(FunctionBuilder& builder, VectorUnit unit, Width width, Value* length,
                   ArgumentsAt arguments_at) const {
  Value* zero = builder.getInt64(0);
  SmallVector<Value*> row = arguments_at(zero);
  Value* head = emit_head_length(builder, width, length, row);
  Value* unmasked_end = builder.CreateSelect(interior_.emit_row_test(builder, row, width.items()), length, zero);
  BasicBlock *before = builder.GetInsertBlock(), *resume = builder.add_block("vectors"),
             *step = builder.add_block("step"), *test = builder.add_block("test"),
             *unmasked = builder.add_block("unmasked"), *rest = builder.add_block("rest"),
             *masked = builder.add_block("masked"), *done = builder.add_block("vectors_done");
  builder.CreateBr(resume);

  builder.SetInsertPoint(resume);
  PHINode* start = builder.CreatePHI(zero->getType(), 2, "start");
  Value* is_head = builder.CreateICmpULT(start, head);
  Value* limit = builder.CreateSelect(is_head, zero, unmasked_end);
  builder.CreateBr(step);

  builder.SetInsertPoint(step);
  PHINode* position = builder.CreatePHI(zero->getType(), 2, "position");
  Value* next = builder.CreateNUWAdd(position, builder.getInt64(width.items()));
  builder.CreateCondBr(builder.CreateICmpULE(next, limit), test, rest);

  builder.SetInsertPoint(test);
  SmallVector<Value*> first = arguments_at(position), last = arguments_at(builder.CreateSub(next, builder.getInt64(1)));
  builder.CreateCondBr(interior_.emit_test(builder, first, last), unmasked, rest);

  builder.SetInsertPoint(unmasked);
  if (Value* index = first.back(); interior_.shapes()) first.push_back(index);
  emit_prefetches(builder, width, first);
  builder.CreateCall(&widen(usual_shapes(), unit, width, /*is_partial=*/false), first);
  builder.CreateBr(step);
  position->addIncoming(start, resume);
  position->addIncoming(next, builder.GetInsertBlock());

  builder.SetInsertPoint(rest);
  builder.CreateCondBr(builder.CreateICmpEQ(position, length), done, masked);

  builder.SetInsertPoint(masked);
  Value* left = builder.CreateSub(builder.CreateSelect(is_head, head, length), position);
  Value* count = builder.CreateBinaryIntrinsic(Intrinsic::umin, left, builder.getInt64(width.lanes));
  SmallVector<Value*> arguments = arguments_at(position);
  arguments.push_back(builder.CreateTrunc(count, builder.getInt32Ty()));
  builder.CreateCall(&widen(item_, unit, {width.lanes, 1}, /*is_partial=*/true), arguments);
  start->addIncoming(zero, before);
  start->addIncoming(builder.CreateNUWAdd(position, count), masked);
  builder.CreateBr(resume);

  builder.SetInsertPoint(done);
}

}  // namespace lambent::compiler::cpu
