#include "extract/extractor.hpp"

#include "extract/bit_vectors.hpp"
#include "extract/faults.hpp"
#include "extract/host_code.hpp"
#include "extract/indirect_calls.hpp"
#include "extract/long_double.hpp"
#include "extract/neon.hpp"
#include "extract/printing.hpp"
#include "extract/stack_arrays.hpp"
#include "extract/standard_library.hpp"
#include "extract/subscripts.hpp"
#include "extract/unsized_globals.hpp"
#include "extract/x86.hpp"
#include "ir/builtins.hpp"
#include "ir/math_functions.hpp"
#include "versions/llvm.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

// No InstCombine yet: it merges source lines and blurs which member an address belongs to.
constexpr StringLiteral simplify = "sroa<modify-cfg>,early-cse,simplifycfg";
constexpr StringLiteral simplify_thoroughly = "sroa<modify-cfg>,sccp,early-cse,simplifycfg,instsimplify,adce";

// Each round inlines the calls that the one before it made direct.
constexpr unsigned max_rounds = 16;

std::unique_ptr<Module> empty_module_like(const Module& model) {
  auto module = std::make_unique<Module>("kernel", model.getContext());
  module->setTargetTriple(model.getTargetTriple());
  module->setDataLayout(model.getDataLayout());
  copy_debug_format(model, *module);
  return module;
}

bool only_faults(const Function& function) { return is_fault(function.getEntryBlock().front()); }

void inline_call(CallInst& call) {
  // The result keeps the name of the variable that it is assigned to.
  std::string name = call.getName().contains(".value") ? call.getName().str() : "";
  WeakTrackingVH result(&call);
  InlineFunctionInfo info;
  InlineFunction(call, info, /*MergeAttributes=*/false, nullptr, /*InsertLifetime=*/false);
  if (!name.empty() && isa_and_nonnull<Instruction>(result)) result->setName(name);
}

// Until a callee is inlined it may hold a barrier, which no pass may duplicate.
void mark_calls_convergent(Function& function) {
  for (Instruction& instruction : instructions(function))
    if (auto* call = dyn_cast<CallInst>(&instruction); call && !isa<IntrinsicInst>(call) && !math_function_of(*call) &&
                                                       !is_fault(*call) && builtin_of(*call) == Builtin::none)
      call->setConvergent();
}

}  // namespace

Extractor::Extractor(Module& host, PassRunner& passes, bool is_checked, bool is_at_o1)
    : host_(host),
      passes_(passes),
      is_checked_(is_checked),
      is_at_o1_(is_at_o1),
      library_(load_standard_library(host)),
      workshop_(empty_module_like(host)),
      importer_(*workshop_) {
  copy_debug_format(host, *library_);
}

Function* Extractor::definition_of(const Function& function) {
  if (function.isIntrinsic() || builtin_of(function) != Builtin::none || is_printf(function.getName())) return nullptr;
  Function* own = host_.getFunction(function.getName());
  // The C library's inline wrappers exist only in optimised builds, and call the very function that they stand for.
  Function* supplied = library_->getFunction(function.getName());
  if (supplied && !supplied->isDeclaration() && (!own || own->isDeclarationForLinker())) return supplied;
  return own && !own->isDeclaration() ? own : nullptr;
}

bool Extractor::has_definition(const Function& function) { return definition_of(function) != nullptr; }

void Extractor::import(Function& function) {
  Function& source = *definition_of(function);
  cantFail(source.materialize());
  importer_.define(function, source);
  strip_host_code(function);
  substitute_bit_access(function);
  mark_faults(function, [&](const Function& callee) { return has_definition(callee); });
  cut_before_faults(function);
  substitute_standard_library(function);
  keep_variable_names(function);
  if (is_checked_) mark_subscripts(function);
  lower_x86(function);
  lower_neon(function);
  canonicalize_math(function);
  mark_calls_convergent(function);
  passes_.run(function, simplify);
  // Clang routes the exits of a scope through one switch. Jump threading restores the flow that the user wrote.
  if (any_of(function, [](BasicBlock& block) { return isa<SwitchInst>(block.getTerminator()); }))
    passes_.run(function, "jump-threading,sccp,simplifycfg");
}

bool Extractor::inline_calls(Function& function, bool& changed) {
  SmallVector<WeakVH> calls;
  for (Instruction& instruction : instructions(function)) {
    auto* call = dyn_cast<CallInst>(&instruction);
    Function* callee = call ? call->getCalledFunction() : nullptr;
    if (!callee || call->isNoInline() || !has_definition(*callee)) continue;
    Progress progress = prepare(*callee);
    if (progress == Progress::too_large) return false;
    if (progress == Progress::started)
      call->setIsNoInline();  // recursion
    else
      calls.emplace_back(call);
  }
  changed = !calls.empty();

  // A helper such as fail("..." + name) goes first, so that what builds its message can be cut.
  bool found_fault = false;
  for (WeakVH& call : calls)
    if (call && only_faults(*cast<CallInst>(call)->getCalledFunction())) {
      inline_call(*cast<CallInst>(call));
      found_fault = true;
    }
  if (found_fault) cut_before_faults(function);

  std::uint64_t size = function.getInstructionCount();
  // From the last, because inlining splits a block and moves all that follows the call.
  for (WeakVH& call : reverse(calls)) {
    if (!call) continue;
    size += cast<CallInst>(call)->getCalledFunction()->getInstructionCount();
    if (size > size_limit) return false;
    inline_call(*cast<CallInst>(call));
  }
  return true;
}

bool Extractor::inline_everything(Function& function) {
  for (unsigned round = 0; round < max_rounds; ++round) {
    bool changed = false;
    if (!inline_calls(function, changed)) return false;
    if (changed) {
      canonicalize_math(function);
      passes_.run(function, simplify);
    }
    if (is_checked_ && drop_safe_subscripts(function)) passes_.run(function, simplify);
    if (!changed && !resolve_indirect_calls(function)) break;
  }
  fold_long_double(function, passes_);
  return true;
}

Extractor::Progress Extractor::prepare(Function& function) {
  if (auto [known, is_new] = progress_.try_emplace(&function, Progress::started); !is_new) return known->second;
  import(function);
  bool fits = inline_everything(function);
  if (fits && unroll_standard_recursion(function)) passes_.run(function, simplify_thoroughly);
  return progress_[&function] = fits ? Progress::done : Progress::too_large;
}

std::optional<Kernel> Extractor::extract(const Function& entry, Diagnostics& diagnostics) {
  Function& prepared = importer_.declare(entry);
  bool fits = prepare(prepared) != Progress::too_large;
  if (fits) passes_.run(prepared, simplify_thoroughly);
  if (!fits || !inline_everything(prepared)) {
    diagnostics.report("has more than " + Twine(size_limit) + " instructions once its calls are inlined",
                       "turn repeated calls into loops, or split it into several launches");
    return std::nullopt;
  }
  passes_.run(prepared, simplify_thoroughly);

  if (fix_stack_arrays(prepared)) passes_.run(prepared, simplify_thoroughly);

  Kernel kernel;
  kernel.module = empty_module_like(host_);
  Importer importer(*kernel.module);
  kernel.item = &importer.declare(prepared);
  importer.define(*kernel.item, prepared);
  point_to_unsized_globals(*kernel.item, host_);
  settle_bit_accesses(*kernel.item);
  number_function_addresses(*kernel.module);
  if (is_at_o1_) allow_unrolling(*kernel.item);
  if (is_checked_) kernel.interface.checks.emplace();
  return kernel;
}

}  // namespace lambent::compiler
