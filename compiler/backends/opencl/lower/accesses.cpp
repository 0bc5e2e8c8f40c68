#include "backends/opencl/lower/accesses.hpp"

#include "backends/opencl/lower/rewriting.hpp"

#include <llvm/Transforms/Utils/Local.h>

namespace lambent::compiler::opencl {
namespace {

using namespace llvm;

struct Piece {
  std::uint64_t offset;
  Type* type;
};

SmallVector<Piece> pieces_of(Builder& builder, std::uint64_t size, Align alignment) {
  SmallVector<Piece> pieces;
  for (std::uint64_t offset = 0; offset < size;) {
    std::uint64_t length = bit_floor(std::min({size - offset, alignment.value(), std::uint64_t{8}}));
    pieces.push_back({offset, builder.getIntNTy(8 * length)});
    offset += length;
  }
  return pieces;
}

Value* split(Builder& builder, Instruction& access) {
  if (!isa<LoadInst, StoreInst>(access)) return nullptr;
  Type* type = getLoadStoreType(&access);
  std::uint64_t size = access.getDataLayout().getTypeStoreSize(type);
  Align alignment = getLoadStoreAlignment(&access);
  if (alignment < size)
    alignment = std::max(alignment, getKnownAlignment(getLoadStorePointerOperand(&access), access.getDataLayout()));
  if (alignment >= size && !is_odd_integer(type) && !type->isIntegerTy(1)) return nullptr;

  Type* whole_type = builder.getIntNTy(8 * size);
  if (auto* store = dyn_cast<StoreInst>(&access)) {
    Value* whole = builder.CreateZExtOrBitCast(store->getValueOperand(), whole_type);
    for (const Piece& piece : pieces_of(builder, size, alignment))
      store_part(builder, *store, builder.CreateTrunc(builder.CreateLShr(whole, 8 * piece.offset), piece.type),
                 piece.offset);
    return store;
  }
  Value* whole = Constant::getNullValue(whole_type);
  for (const Piece& piece : pieces_of(builder, size, alignment)) {
    Value* part = builder.CreateZExt(load_part(builder, cast<LoadInst>(access), piece.type, piece.offset), whole_type);
    whole = builder.CreateOr(whole, builder.CreateShl(part, 8 * piece.offset));
  }
  return builder.CreateTruncOrBitCast(whole, type);
}

}  // namespace

void split_irregular_accesses(Function& function) { replace_each(function, split); }

}  // namespace lambent::compiler::opencl
