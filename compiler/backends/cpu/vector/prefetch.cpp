#include "backends/cpu/vector/prefetch.hpp"

#include "backends/cpu/vector/tuning.hpp"

#include <llvm/IR/PatternMatch.h>

namespace lambent::compiler::cpu {

using namespace llvm;

void emit_prefetch(IRBuilder<>& builder, Value* address) {
  Value *for_reading = builder.getInt32(0), *second_level = builder.getInt32(2), *as_data = builder.getInt32(1);
  builder.CreateIntrinsic(Intrinsic::prefetch, address->getType(), {address, for_reading, second_level, as_data});
}

bool is_prefetch(const Instruction& instruction) {
  return PatternMatch::match(&instruction, PatternMatch::m_Intrinsic<Intrinsic::prefetch>());
}

void emit_vector_prefetch(LaneBuilder& builder, const Instruction& prefetch) {
  constexpr std::int64_t widest_element = 16;
  Value* pointer = prefetch.getOperand(0);
  Shape shape = builder.shape_of(pointer);
  if (shape.kind != Shape::linear || shape.stride <= 0 || shape.stride > widest_element) return;
  std::int64_t last = shape.stride * builder.width.items() - 1;
  for (std::int64_t offset = 0; offset < last + tuning::cache_line; offset += tuning::cache_line)
    emit_prefetch(builder, builder.CreatePtrAdd(builder.scalar(pointer), builder.getInt64(std::min(offset, last))));
}

}  // namespace lambent::compiler::cpu
