#include "backends/cpu/own_math.hpp"

#include "extract/importer.hpp"
#include "ir/embedded.hpp"
#include "ir/math_functions.hpp"
#include "ir/target.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

LAMBENT_EMBED(lambent_cpu_math_bitcode, LAMBENT_CPU_MATH_BITCODE)

namespace lambent::compiler::cpu {

using namespace llvm;

void inline_own_math(Function& function, PassRunner& passes) {
  SmallVector<std::pair<CallInst*, std::string>> calls;
  for (Instruction& instruction : instructions(function))
    if (const MathFunction* math = math_function_of(instruction); math && isa<CallInst>(instruction))
      calls.emplace_back(
          cast<CallInst>(&instruction),
          ("lambent_cpu_" + math->name + (instruction.getOperand(0)->getType()->isFloatTy() ? "f" : "")).str());
  if (calls.empty()) return;

  std::unique_ptr<Module> library = cantFail(getLazyBitcodeModule(lambent_cpu_math_bitcode(), function.getContext()));
  Importer importer(*function.getParent());
  bool has_inlined = false;
  for (auto& [call, name] : calls) {
    Function* source = library->getFunction(name);
    if (!source) continue;
    Function& own = importer.declare(*source);
    if (own.isDeclaration()) {
      cantFail(source->materialize());
      importer.define(own, *source);
      own.setLinkage(Function::InternalLinkage);
      canonicalize_math(own);
    }
    call->setCalledFunction(&own);
    InlineFunctionInfo info;
    InlineFunction(*call, info, /*MergeAttributes=*/false, nullptr, /*InsertLifetime=*/false);
    has_inlined = true;
  }
  // The sine and the cosine of one angle share most of their work.
  if (has_inlined) passes.run(function, "early-cse");
}

void widen_gamma_calls(Function& function) {
  for (Instruction& call : make_early_inc_range(instructions(function))) {
    const MathFunction* math = math_function_of(call);
    if (!math || !math->name.ends_with("gamma")) continue;
    IRBuilder<> builder(&call);
    bool is_float = call.getType()->isFloatTy();
    Type* wide = is_float ? builder.getDoubleTy() : long_double_of(*function.getParent());
    FunctionCallee wider =
        function.getParent()->getOrInsertFunction((math->name + (is_float ? "" : "l")).str(), wide, wide);
    Value* result = builder.CreateCall(wider, builder.CreateFPExt(call.getOperand(0), wide));
    call.replaceAllUsesWith(builder.CreateFPTrunc(result, call.getType()));
    call.eraseFromParent();
  }
}

}  // namespace lambent::compiler::cpu
