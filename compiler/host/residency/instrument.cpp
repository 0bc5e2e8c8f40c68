#include "host/residency/instrument.hpp"

#include "host/residency/plan.hpp"
#include "host/residency/teams.hpp"
#include "host/residency/unwinding.hpp"
#include "ir/target.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Support/TimeProfiler.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace lambent::compiler {
namespace {

using namespace llvm;
using namespace residency;

// LLVM aligns the start of the prefix. Unless the function asks for more, that leaves its own start at an odd multiple
// of 16, and so never first in a page, before which the runtime dare not look.
void mark(Function& function) {
  constexpr std::uint64_t usual_alignment = 16;
  const std::uint64_t bytes = std::max(function.getAlign().valueOrOne().value(), usual_alignment);
  SmallVector<std::uint64_t> words(bytes / sizeof(std::uint64_t));
  words.back() = detail::host_code_marker;
  function.setPrefixData(ConstantDataArray::get(function.getContext(), words));
  function.setAlignment(Align(std::max(bytes, 2 * usual_alignment)));
}

// One test at its start then takes the place of many.
bool is_worth_a_copy(const Function& function, const Checks& checks) {
  constexpr std::size_t fewest_checks = 3, most_instructions = 400;
  return checks.size() >= fewest_checks && function.getInstructionCount() <= most_instructions &&
         !function.isVarArg() && none_of(function, [](const BasicBlock& block) { return block.hasAddressTaken(); }) &&
         none_of(instructions(function), [](const Instruction& instruction) {
           const auto* call = dyn_cast<CallBase>(&instruction);
           return call && (call->isInlineAsm() || call->isMustTailCall() || call->cannotDuplicate());
         });
}

// For a function that cannot launch. It hands over to the copy if something is on a device, and itself has no checks.
Function& split_off_copy(Function& function, CheckEmitter& emitter) {
  ValueToValueMapTy copies;
  Function& copy = *CloneFunction(&function, copies);
  copy.setName(function.getName() + ".watched");
  copy.setLinkage(GlobalValue::InternalLinkage);
  copy.setComdat(function.getComdat());
  copy.removeFnAttr(Attribute::AlwaysInline);
  copy.addFnAttr(Attribute::NoInline);

  Instruction* start = &*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
  for (Instruction& instruction : make_early_inc_range(make_range(start->getIterator(), start->getParent()->end())))
    if (auto* local = dyn_cast<AllocaInst>(&instruction); local && local->isStaticAlloca()) local->moveBefore(start);
  IRBuilder<> builder(start);
  Instruction* end = SplitBlockAndInsertIfThen(emitter.is_watching(builder), start, /*Unreachable=*/true,
                                               MDBuilder(function.getContext()).createUnlikelyBranchWeights());
  builder.SetInsertPoint(end);
  if (DISubprogram* scope = function.getSubprogram())
    builder.SetCurrentDebugLocation(DILocation::get(function.getContext(), scope->getLine(), 0, scope));
  CallInst* call = builder.CreateCall(&copy, SmallVector<Value*>(make_pointer_range(function.args())));
  call->setCallingConv(copy.getCallingConv());
  call->setAttributes(copy.getAttributes().removeFnAttributes(copy.getContext()));
  call->setTailCall(none_of(function.args(), std::mem_fn(&Argument::hasByValAttr)));
  function.getReturnType()->isVoidTy() ? builder.CreateRetVoid() : builder.CreateRet(call);
  end->eraseFromParent();
  return copy;
}

void add_checks(Function& function, Effects& effects, CheckEmitter& emitter) {
  const bool may_launch = effects.may_launch(function);
  if (may_launch) secure_tail_calls(function, effects);
  DominatorTree dominators(function);
  Checks checks = plan_checks(function, dominators, effects);
  const bool is_copied = !may_launch && is_worth_a_copy(function, checks);
  Function& watched = is_copied ? split_off_copy(function, emitter) : function;

  LoopAnalyses analyses(watched);
  if (is_copied) checks = plan_checks(watched, analyses.dominators, effects);
  hoist_checks(checks, analyses, effects);
  const LoopBlocks hot = blocks_in_innermost_loops(analyses.loops);
  emitter.emit(checks,
               is_copied ? blocks_in_loops(analyses.loops)
                         : copy_loops(checks, analyses, effects, std::bind_front(&CheckEmitter::is_watching, &emitter)),
               hot);
  watch_unwinding(watched, may_launch, emitter);
}

}  // namespace

void instrument_for_residency(Module& host) {
  if (!is_for_supported_host(host)) return;
  TimeTraceScope timer("Lambent host checks");
  Effects effects(host);
  lend_arrays_to_teams(host, effects);
  CheckEmitter emitter(host);
  for (Function* function : effects.functions) {
    mark(*function);
    // Link-time optimisation inlines only between functions that agree on this, so code with and without checks never
    // mixes. Profiling counters are in place by now.
    function->addFnAttr(Attribute::NoProfile);
    add_checks(*function, effects, emitter);
  }
}

}  // namespace lambent::compiler
