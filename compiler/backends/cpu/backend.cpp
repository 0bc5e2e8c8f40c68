#include "backends/cpu/backend.hpp"

#include "analysis/item_memory.hpp"
#include "backends/cpu/dry_run_loops.hpp"
#include "backends/cpu/group_loops.hpp"
#include "backends/cpu/instrumented_item.hpp"
#include "backends/cpu/item_loops.hpp"
#include "backends/cpu/local_atomics.hpp"
#include "backends/cpu/long_functions.hpp"
#include "backends/cpu/own_math.hpp"
#include "backends/cpu/recurrences.hpp"
#include "backends/cpu/scalar_loops.hpp"
#include "backends/cpu/vector/wide_masks.hpp"
#include "backends/cpu/vector/word_products.hpp"
#include "backends/cpu/vector_math.hpp"
#include "ir/atomic_loops.hpp"
#include "optimize/optimize.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/DebugInfo.h>

namespace lambent::compiler::cpu {
namespace {

using namespace llvm;

// Indices become as wide as addresses, so that they have strides. LLVM's loop vectoriser takes no switch.
constexpr StringLiteral item_loop_passes =
    "loop-mssa(licm<allowspeculation>),loop(indvars,loop-unroll-full),sroa<modify-cfg>,early-cse,combine,simplifycfg";
constexpr StringLiteral scalar_passes =
    "sroa<modify-cfg>,simplifycfg,lower-switch,combine,loop-mssa(licm<allowspeculation>),loop(indvars),early-cse";
constexpr StringLiteral loop_vectorizer_passes = "loop-vectorize,early-cse,combine,simplifycfg";
constexpr StringLiteral vector_passes =
    "sroa<modify-cfg>,early-cse<memssa>,adce,combine,simplifycfg,loop-mssa(licm<allowspeculation>),early-cse,"
    "simplifycfg";
constexpr StringLiteral dry_run_passes =
    "early-cse,sroa<modify-cfg>,combine,simplifycfg,loop-mssa(loop-rotate,licm<allowspeculation>),loop(indvars),"
    "early-cse,combine,simplifycfg";

// Every attribute is set, so that none comes from the host's -march.
void target(Function& function, const InstructionSet& set) {
  function.addFnAttr("target-cpu", set.processor);
  function.addFnAttr("tune-cpu", set.processor);
  function.addFnAttr("target-features", set.features);
  function.addFnAttr("prefer-vector-width", std::to_string(set.unit.bits));
  function.addFnAttr("min-legal-vector-width", std::to_string(set.unit.bits));
  // The runtime calls it through a pointer, which traps without a landing pad if the program has -mbranch-protection.
  if (is_for_arm(*function.getParent())) function.addFnAttr("branch-target-enforcement");
}

void finish(Function& function, const Loops::Built& built, const InstructionSet& set, PassRunner& passes) {
  target(function, set);
  lower_local_atomics(function);
  if (built.has_vector_code) passes.run(function, vector_passes);
  if (built.has_scalar_code) {
    offer_vector_math(function, set.unit.bits);
    passes.run(function, scalar_passes);
    keep_hazardous_loops_scalar(function);
    passes.run(function, loop_vectorizer_passes);
    withdraw_vector_math(function);
  }
  widen_gamma_calls(function);
  if (!is_for_arm(*function.getParent())) multiply_words_in_place(function);
  if (built.has_vector_code && !set.unit.has_mask_registers) widen_masks_between_blocks(function, set.unit.bits);
}

}  // namespace

std::string function_name(const Kernel& kernel, StringRef prefix, detail::cpu_isa isa) {
  return (prefix + "." + instruction_sets_of(*kernel.module)[isa].name).str();
}

Backend::Backend(const Module& host)
    : machine_(create_target_machine(Triple(host.getTargetTriple()),
                                     instruction_sets_of(host)[detail::isa_baseline].processor, "")),
      passes_(machine_.get()) {}

Expected<Code> Backend::generate(const Kernel& neutral, StringRef prefix) {
  Kernel kernel = neutral.clone();
  Module& module = *kernel.module;
  specialize_for_single_lanes(kernel, passes_);
  mark_local_atomics(*kernel.item);
  expand_atomic_extremes(*kernel.item);
  if (has_loops(*kernel.item)) {
    passes_.run(*kernel.item, "loop-simplify");
    carry_recurrences(*kernel.item);
    passes_.run(*kernel.item, item_loop_passes);
  }
  keep_indirect_loops_scalar(*kernel.item);

  std::unique_ptr<Loops> loops =
      kernel.interface.groups ? make_group_loops(kernel, passes_) : make_item_loops(kernel, passes_);
  SmallSetVector<Function*, detail::isa_count> functions;
  for (auto [isa, set] : enumerate(instruction_sets_of(module))) {
    if (!kernel.interface.has_isa(isa)) continue;
    Loops::Built built = loops->build(set);
    built.function->setName(function_name(kernel, prefix, detail::cpu_isa(isa)));
    stripDebugInfo(*built.function);
    SmallVector<Function*> parts = split_off_regions(*built.function, built.regions, passes_);
    parts.push_back(built.function);
    for (Function* part : parts) {
      finish(*part, built, set, passes_);
      functions.insert(part);
    }
  }
  Code code{nullptr, loops->item_bytes(), loops->tiles(), loops->report()};
  loops.reset();

  for (Function& function : module)
    if (!functions.contains(&function)) function.deleteBody();
  passes_.run(module, "globaldce");
  StripDebugInfo(module);
  for (Function* function : functions) split_if_long(*function);
  if (Error error = verify(module)) return error;
  code.module = std::move(kernel.module);
  return code;
}

Expected<std::unique_ptr<Module>> Backend::generate_instrumented(Kernel kernel, StringRef name, CheckPlan& checks) {
  Module& module = *kernel.module;
  StripDebugInfo(module);
  checks.instrumented_local_bytes = make_instrumented_item(kernel, name);
  target(*module.getFunction(name), instruction_sets_of(module)[detail::isa_baseline]);
  passes_.run(module, "globaldce");
  if (Error error = verify(module)) return error;
  return std::move(kernel.module);
}

Expected<std::unique_ptr<Module>> Backend::generate_dry_run(Kernel kernel, StringRef name, DryRunPlan& plan) {
  Module& module = *kernel.module;
  StripDebugInfo(module);
  for (unsigned value = 0; value < kernel.interface.values.size(); ++value)
    if (!kernel.item->getArg(kernel.interface.arrays.size() + value)->use_empty())
      plan.values |= std::uint64_t(1) << std::min(value, 63U);
  Function& function = make_dry_run_loops(kernel, name);
  target(function, instruction_sets_of(module)[detail::isa_baseline]);
  passes_.run(function, dry_run_passes);
  passes_.run(module, "globaldce");
  if (Error error = verify(module)) return error;
  return std::move(kernel.module);
}

}  // namespace lambent::compiler::cpu
