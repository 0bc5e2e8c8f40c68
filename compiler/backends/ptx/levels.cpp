#include "backends/ptx/levels.hpp"

#include "backends/ptx/assembly.hpp"
#include "ir/builtins.hpp"

#include <lambent/detail/hints.hpp>
#include <lambent/detail/tensor_product.hpp>

namespace lambent::compiler::ptx {
namespace {

using namespace llvm;

std::uint64_t constant_at(const CallInst& call, unsigned position) {
  return cast<ConstantInt>(call.getArgOperand(position))->getZExtValue();
}

Value* convert(CallInst& call, Level level) {
  IRBuilder<> builder(&call);
  Value *source = call.getArgOperand(1), *portable = call.getArgOperand(2);
  auto kind = detail::conversion(constant_at(call, 0));
  if (isa<Constant>(portable) || (kind == detail::float_to_bfloat16 && level == Level::sm_70)) return portable;
  if (kind == detail::half_to_float)
    return builder.CreateBitCast(emit_pure_assembly(builder, builder.getFloatTy(), "cvt.f32.f16 $0, $1;", "=f,h",
                                                    builder.CreateTrunc(source, builder.getInt16Ty())),
                                 call.getType());
  return builder.CreateZExt(
      emit_pure_assembly(builder, builder.getInt16Ty(), kind == detail::float_to_half ? to_half : to_bfloat16, "=h,f",
                         builder.CreateBitCast(source, builder.getFloatTy())),
      call.getType());
}

// The four calls for one product become the same instruction, of which the optimiser keeps one.
Value* multiply_in_warp(CallInst& call) {
  IRBuilder<> builder(&call);
  Type* sum = call.getType();
  std::string element = constant_at(call, 0) == detail::tensor::halves ? "f16" : "bf16";
  CallInst* product =
      emit_pure_assembly(builder, StructType::get(sum, sum, sum, sum),
                         "mma.sync.aligned.m16n8k16.row.col.f32." + element + "." + element +
                             ".f32 {$0, $1, $2, $3}, {$4, $5, $6, $7}, {$8, $9}, {$10, $11, $12, $13};",
                         "=f,=f,=f,=f,r,r,r,r,r,r,f,f,f,f", SmallVector<Value*>(drop_begin(call.args(), 2)));
  product->setConvergent();
  return builder.CreateExtractValue(product, constant_at(call, 1));
}

}  // namespace

bool choose_code_for(Level level, Function& function) {
  replace_calls(Builtin::warp_product, function, multiply_in_warp);
  bool converts = replace_calls(Builtin::converted, function, [&](CallInst& call) { return convert(call, level); });
  return replace_calls(Builtin::cuda_level, function,
                       [&](CallInst& call) { return ConstantInt::get(call.getType(), unsigned(level)); }) ||
         converts;
}

}  // namespace lambent::compiler::ptx
