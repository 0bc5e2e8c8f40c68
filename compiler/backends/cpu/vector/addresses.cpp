#include "backends/cpu/vector/addresses.hpp"

#include "versions/llvm.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Operator.h>

namespace lambent::compiler::cpu {

using namespace llvm;

Parts emit_addresses(LaneBuilder& builder, Value& pointer) {
  const DataLayout& layout = builder.shape_of.function().getDataLayout();
  OffsetTerms terms;
  APInt offset(64, 0);
  Value* root = &pointer;
  while (!builder.shape_of(root).is_uniform()) {
    auto* step = dyn_cast<GEPOperator>(root);
    if (!step || !step->collectOffset(layout, 64, terms, offset)) return builder.vectors(&pointer);
    root = step->getPointerOperand();
  }
  auto varies = [&](const auto& term) { return !builder.shape_of(term.first).is_uniform(); };
  if (count_if(terms, varies) != 1) return builder.vectors(&pointer);

  Value* base = builder.CreatePtrAdd(builder.scalar(root), builder.getInt(offset));
  for (const auto& term : make_filter_range(terms, std::not_fn(varies)))
    base = builder.CreatePtrAdd(base,
                                builder.CreateMul(builder.CreateSExt(builder.scalar(term.first), builder.getInt64Ty()),
                                                  builder.getInt(term.second)));
  auto [index, scale] = *find_if(terms, varies);
  if (scale.isNegative()) return builder.vectors(&pointer);
  Type* element = ArrayType::get(builder.getInt8Ty(), scale.getZExtValue());
  // The extension is made again, because LLVM looks for it only beside the access.
  auto* extension = dyn_cast<CastInst>(index);
  bool is_narrow = extension && isa<SExtInst, ZExtInst>(extension);
  Parts indices = builder.vectors(is_narrow ? extension->getOperand(0) : index);
  bool is_signed = !is_narrow || is_signed_extension(*extension);
  return builder.each_part([&](unsigned part) {
    return builder.CreateGEP(
        element, base, builder.CreateIntCast(indices[part], builder.vector_type(builder.getInt64Ty()), is_signed));
  });
}

}  // namespace lambent::compiler::cpu
