#include "ir/target.hpp"

#include <llvm/IR/Verifier.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace lambent::compiler {

using namespace llvm;

std::unique_ptr<TargetMachine> create_target_machine(StringRef triple, StringRef processor, StringRef features) {
  std::string problem;
  const Target* target = TargetRegistry::lookupTarget(triple, problem);
  if (!target)
    report_fatal_error(Twine("Lambent needs an LLVM with this target: ") + problem, /*gen_crash_diag=*/false);
  return std::unique_ptr<TargetMachine>(target->createTargetMachine(
      triple, processor, features, TargetOptions(), Reloc::PIC_, std::nullopt, CodeGenOptLevel::Aggressive));
}

void inline_everywhere(Function& callee) {
  for (User* call : to_vector(callee.users())) {
    InlineFunctionInfo info;
    InlineFunction(*cast<CallBase>(call), info, /*MergeAttributes=*/false, nullptr, /*InsertLifetime=*/false);
  }
  callee.eraseFromParent();
}

MDNode* make_loop_hints(LLVMContext& context, ArrayRef<LoopHint> hints) {
  SmallVector<Metadata*> operands{nullptr};
  for (const LoopHint& hint : hints) {
    SmallVector<Metadata*, 2> parts{MDString::get(context, hint.name)};
    if (hint.value) parts.push_back(hint.value);
    operands.push_back(MDNode::get(context, parts));
  }
  MDNode* loop = MDNode::getDistinct(context, operands);
  loop->replaceOperandWith(0, loop);
  return loop;
}

Error verify(const Module& module) {
  std::string problems;
  raw_string_ostream stream(problems);
  return verifyModule(module, &stream) ? createStringError("invalid IR: " + problems) : Error::success();
}

}  // namespace lambent::compiler
