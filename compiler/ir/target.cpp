#include "ir/target.hpp"

#include "versions/llvm.hpp"

#include <llvm/IR/Verifier.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace lambent::compiler {

using namespace llvm;

// Not a module flag: to link a module that has any resets those of the host that it lacks, such as the level of PIC.
static constexpr StringLiteral glibc_metadata = "lambent.glibc";

std::unique_ptr<TargetMachine> create_target_machine(const Triple& triple, StringRef processor, StringRef features) {
  std::string problem;
  const Target* target = TargetRegistry::lookupTarget(as_llvm_takes(triple), problem);
  if (!target)
    report_fatal_error(Twine("Lambent needs an LLVM with this target: ") + problem, /*gen_crash_diag=*/false);
  return std::unique_ptr<TargetMachine>(target->createTargetMachine(as_llvm_takes(triple), processor, features,
                                                                    TargetOptions(), Reloc::PIC_, std::nullopt,
                                                                    CodeGenOptLevel::Aggressive));
}

bool is_for_supported_host(const Module& module) {
  const Triple triple(module.getTargetTriple());
  return (triple.getArch() == Triple::x86_64 && !triple.isX32()) ||
         (triple.getArch() == Triple::aarch64 && triple.getEnvironment() != Triple::GNUILP32);
}

bool is_for_arm(const Module& module) { return Triple(module.getTargetTriple()).isAArch64(); }

Type* long_double_of(const Module& module) {
  return is_for_arm(module) ? Type::getFP128Ty(module.getContext()) : Type::getX86_FP80Ty(module.getContext());
}

void set_glibc_minor(Module& module, int minor) {
  Metadata* number = ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(module.getContext()), minor));
  module.getOrInsertNamedMetadata(glibc_metadata)->addOperand(MDNode::get(module.getContext(), number));
}

bool has_glibc(const Module& module, int minor) {
  const NamedMDNode* own = module.getNamedMetadata(glibc_metadata);
  return own && mdconst::extract<ConstantInt>(own->getOperand(0)->getOperand(0))->getSExtValue() >= minor;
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
