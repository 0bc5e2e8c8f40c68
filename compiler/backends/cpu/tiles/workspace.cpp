#include "backends/cpu/tiles/workspace.hpp"

#include "backends/cpu/vector/memory.hpp"
#include "backends/cpu/vector/tuning.hpp"

namespace lambent::compiler::cpu {

using namespace llvm;

bool Table::can_hold(const Type& type) { return type.isIntegerTy(1) || is_vector_element(type); }

std::uint64_t size_in_table(const Type& type) {
  return type.isPointerTy() ? 8 : type.isIntegerTy(1) ? 4 : type.getScalarSizeInBits() / 8;
}

std::uint64_t Table::element_size() const { return size_in_table(*type); }

Value* Table::address(IRBuilder<>& builder, Value* workspace, Value* row, Value* column) const {
  auto times = [&](Value* count, std::uint64_t bytes) { return builder.CreateMul(count, builder.getInt64(bytes)); };
  Value* start = builder.CreatePtrAdd(builder.CreatePtrAdd(workspace, builder.getInt64(offset)), times(row, stride));
  return builder.CreatePtrAdd(start, times(column, element_size()));
}

Value* Table::load(IRBuilder<>& builder, Value* address) const {
  return type->isIntegerTy(1) ? builder.CreateIsNotNull(builder.CreateLoad(builder.getInt32Ty(), address))
                              : builder.CreateLoad(type, address);
}

void Table::store(IRBuilder<>& builder, Value* value, Value* address) const {
  builder.CreateStore(type->isIntegerTy(1) ? builder.CreateZExt(value, builder.getInt32Ty()) : value, address);
}

// With an odd number of lines in each row, a column is spread over all the sets of a cache.
Table Workspace::add(Type* type, std::uint64_t rows, std::uint64_t columns) {
  Table table{type, bytes_, (divideCeil(columns * size_in_table(*type), tuning::cache_line) | 1) * tuning::cache_line};
  bytes_ += rows * table.stride;
  return table;
}

}  // namespace lambent::compiler::cpu
