#include "backends/ptx/libdevice.hpp"

#include "ir/embedded.hpp"
#include "ir/math_functions.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Linker/Linker.h>

LAMBENT_EMBED(lambent_libdevice_bitcode, LAMBENT_LIBDEVICE)

namespace lambent::compiler::ptx {
namespace {

using namespace llvm;

constexpr StringLiteral instructions_of_ptx[] = {"ceil", "copysign", "fabs", "floor", "fma",
                                                 "fmax", "fmin",     "rint", "sqrt",  "trunc"};
constexpr StringLiteral with_fast_version[] = {"cos", "exp", "exp10", "log", "log10", "log2", "pow", "sin", "tan"};

std::optional<std::string> libdevice_name(const CallInst& call) {
  const MathFunction* math = math_function_of(call);
  if (!math && call.getIntrinsicID() != Intrinsic::powi) return std::nullopt;
  StringRef name = math ? math->name : "powi";
  if (is_contained(instructions_of_ptx, name)) return std::nullopt;
  bool is_float = call.getArgOperand(0)->getType()->isFloatTy();
  bool is_fast = is_float && is_contained(with_fast_version, name) && call.hasApproxFunc();
  return ((is_fast ? "__nv_fast_" : "__nv_") + name + (is_float ? "f" : "")).str();
}

// libdevice's hypot may be an ulp too large, which at the largest double is an infinity.
Value* exact_if_one_sided(IRBuilder<>& builder, CallInst& hypot, Value* result) {
  Value* x = builder.CreateUnaryIntrinsic(Intrinsic::fabs, hypot.getArgOperand(0));
  Value* y = builder.CreateUnaryIntrinsic(Intrinsic::fabs, hypot.getArgOperand(1));
  for (auto [large, small] : {std::pair{x, y}, {y, x}}) {
    Value* negligible = builder.CreateFMul(large, ConstantFP::get(x->getType(), 0x1p-27));
    result = builder.CreateSelect(builder.CreateFCmpOLT(small, negligible), large, result);
  }
  return result;
}

bool call_libdevice(Function& entry) {
  bool found = false;
  for (Instruction& instruction : make_early_inc_range(instructions(entry))) {
    auto* call = dyn_cast<CallInst>(&instruction);
    std::optional<std::string> name = call ? libdevice_name(*call) : std::nullopt;
    if (!name) continue;
    FunctionCallee callee = entry.getParent()->getOrInsertFunction(*name, call->getFunctionType());
    IRBuilder<> builder(call);
    Value* result = builder.CreateCall(callee, SmallVector<Value*>(call->args()));
    call->replaceAllUsesWith(*name == "__nv_hypot" ? exact_if_one_sided(builder, *call, result) : result);
    call->eraseFromParent();
    found = true;
  }
  return found;
}

// libdevice asks how it is being compiled: as nvcc does by default, with denormals and exact division and roots.
void answer_reflection(Module& module) {
  Function* reflect = module.getFunction("__nvvm_reflect");
  if (!reflect) return;
  for (User* user : make_early_inc_range(reflect->users())) {
    auto* call = cast<CallInst>(user);
    StringRef question;
    getConstantStringInfo(call->getArgOperand(0)->stripPointerCasts(), question);
    unsigned answer = question == "__CUDA_ARCH" ? 700 : question.starts_with("__CUDA_PREC_") ? 1 : 0;
    call->replaceAllUsesWith(ConstantInt::get(call->getType(), answer));
    call->eraseFromParent();
  }
}

}  // namespace

Error link_libdevice(Function& entry, PassRunner& passes) {
  if (!call_libdevice(entry)) return Error::success();
  Module& module = *entry.getParent();
  Expected<std::unique_ptr<Module>> libdevice = getLazyBitcodeModule(lambent_libdevice_bitcode(), module.getContext());
  if (!libdevice) return libdevice.takeError();
  (*libdevice)->setTargetTriple(module.getTargetTriple());
  (*libdevice)->setDataLayout(module.getDataLayout());
  if (Linker::linkModules(module, std::move(*libdevice), Linker::LinkOnlyNeeded))
    return createStringError("cannot link libdevice");

  answer_reflection(module);
  for (Function& function : module) {
    if (function.isDeclaration() || &function == &entry) continue;
    function.setLinkage(Function::InternalLinkage);
    passes.run(function, "sccp,simplifycfg");
  }
  passes.run(module, "always-inline");
  return Error::success();
}

}  // namespace lambent::compiler::ptx
