#include "cpu/backend.hpp"

#include "cpu/group_loops.hpp"
#include "cpu/item_loops.hpp"
#include "cpu/vector_math.hpp"
#include "kernel/optimize.hpp"

#include <llvm/Transforms/Utils/Cloning.h>

namespace lambent::compiler::cpu {
namespace {

using namespace llvm;

struct InstructionSet {
  StringLiteral name;
  StringLiteral processor;
  unsigned vector_bits;
};

constexpr InstructionSet instruction_sets[detail::isa_count] = {
    {"baseline", "x86-64", 128}, {"avx2", "x86-64-v3", 256}, {"avx512", "x86-64-v4", 512}};

// The loop vectoriser takes no switch.
constexpr StringLiteral common_passes =
    "lower-switch,combine,loop-mssa(licm<allowspeculation>),loop(indvars,loop-unroll-full),sroa<modify-cfg>,early-cse,"
    "combine";
constexpr StringLiteral vector_passes = "loop-vectorize,early-cse,combine,simplifycfg";

// Every attribute is set, so that none comes from the host's -march.
void target(Function& function, const InstructionSet& set) {
  function.addFnAttr("target-cpu", set.processor);
  function.addFnAttr("tune-cpu", set.processor);
  function.addFnAttr("target-features", "");
  function.addFnAttr("prefer-vector-width", std::to_string(set.vector_bits));
  function.addFnAttr("min-legal-vector-width", std::to_string(set.vector_bits));
}

}  // namespace

std::string function_name(StringRef prefix, detail::cpu_isa isa) {
  return (prefix + "." + instruction_sets[isa].name).str();
}

Backend::Backend(const Module& host)
    : machine_(create_target_machine(host.getTargetTriple(), instruction_sets[0].processor, "")),
      passes_(machine_.get()) {}

Expected<Code> Backend::generate(const Kernel& neutral, StringRef prefix) {
  Kernel kernel = neutral.clone();
  kernel.module->setTargetTriple(machine_->getTargetTriple().str());
  specialize_for_single_lanes(kernel, passes_);
  GroupLoops built = kernel.interface.groups ? build_group_loops(kernel) : GroupLoops{&build_item_loops(kernel), 0};
  Function& loops = *built.function;
  target(loops, instruction_sets[0]);
  if (kernel.interface.groups) passes_.run(loops, "simplifycfg,gvn,adce");
  passes_.run(loops, common_passes);

  for (auto [isa, set] : enumerate(instruction_sets)) {
    ValueToValueMapTy copies;
    Function& variant = *CloneFunction(&loops, copies);
    variant.setName(function_name(prefix, detail::cpu_isa(isa)));
    target(variant, set);
    offer_vector_math(variant, set.vector_bits);
    passes_.run(variant, vector_passes);
    withdraw_vector_math(variant);
  }
  loops.eraseFromParent();
  if (Error error = verify(*kernel.module)) return error;
  return Code{std::move(kernel.module), built.item_bytes};
}

}  // namespace lambent::compiler::cpu
