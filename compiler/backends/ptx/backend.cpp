#include "backends/ptx/backend.hpp"

#include "analysis/item_memory.hpp"
#include "backends/gpu/unrolling.hpp"
#include "backends/ptx/atomics.hpp"
#include "backends/ptx/entry.hpp"
#include "backends/ptx/groups.hpp"
#include "backends/ptx/hoisting.hpp"
#include "backends/ptx/libdevice.hpp"
#include "backends/ptx/merging.hpp"
#include "backends/ptx/packing.hpp"
#include "backends/ptx/ptxas_faults.hpp"
#include "backends/ptx/tensor_product.hpp"
#include "backends/ptx/tuning.hpp"
#include "backends/ptx/zero_dividends.hpp"
#include "versions/llvm.hpp"

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/Transforms/Utils/LowerMemIntrinsics.h>

namespace lambent::compiler::ptx {
namespace {

using namespace llvm;

// At its highest level the code generator runs GVN again, whose time is quadratic in the blocks. It finds nothing in
// tiles that ptxas does not.
constexpr std::size_t most_blocks_for_gvn = 500;

constexpr StringLiteral straight_passes = "sroa<modify-cfg>,early-cse,combine,simplifycfg,infer-address-spaces";
constexpr StringLiteral final_passes = "combine,dse,adce,simplifycfg";

// PTX names are letters, digits and underscores.
void rename_globals(Module& module) {
  for (GlobalVariable& constant : module.globals()) {
    if (constant.hasInitializer()) constant.setLinkage(GlobalValue::InternalLinkage);
    constant.setName("");
  }
  for (auto [number, constant] : enumerate(module.globals()))
    constant.setName((constant.isConstant() ? "table_" : "shared_") + Twine(number));
}

// LLVM drops a move that it cannot expand, as it cannot once it knows that the two sides are in different spaces.
void expand_long_moves(Function& entry, const TargetMachine& machine) {
  constexpr unsigned shortest_in_a_loop = 128;
  for (Instruction* instruction : to_vector(make_pointer_range(instructions(entry)))) {
    auto* move = dyn_cast<MemMoveInst>(instruction);
    const auto* length = move ? dyn_cast<ConstantInt>(move->getLength()) : nullptr;
    if (!move || (length && length->getValue().ult(shortest_in_a_loop))) continue;
    if (!expandMemMoveAsLoop(move, machine.getTargetTransformInfo(entry)))
      report_fatal_error("Lambent cannot expand a memmove for CUDA");
    move->eraseFromParent();
  }
}

Expected<std::string> print(Module& module, TargetMachine& machine) {
  SmallString<0> text;
  raw_svector_ostream stream(text);
  legacy::PassManager passes;
  if (machine.addPassesToEmitFile(passes, stream, nullptr, CodeGenFileType::AssemblyFile))
    return createStringError("LLVM cannot write PTX");
  passes.run(module);
  return avoid_ptxas_faults(text);
}

}  // namespace

Backend::Machine::Machine(Level level)
    : target(create_target_machine(Triple("nvptx64-nvidia-cuda"),
                                   level == Level::sm_70   ? "sm_70"
                                   : level == Level::sm_80 ? "sm_80"
                                                           : "sm_90a",
                                   level == Level::sm_70   ? "+ptx63"
                                   : level == Level::sm_80 ? "+ptx71"
                                                           : "+ptx80")),
      passes(target.get()) {}

Kernel Backend::copy_for(const Kernel& neutral, Level level) {
  const TargetMachine& target = *machine_for(level).target;
  Kernel kernel = neutral.clone();
  kernel.module->setTargetTriple(as_llvm_takes(target.getTargetTriple()));
  kernel.module->setDataLayout(target.createDataLayout());
  return kernel;
}

Expected<Code> Backend::generate(const Kernel& neutral, Level level) {
  Kernel kernel = copy_for(neutral, level);
  if (choose_code_for(level, *kernel.item)) machine_for(level).passes.run(*kernel.item, "sccp,simplifycfg,adce");
  return finish(std::move(kernel), level, /*has_maps=*/false);
}

Expected<Code> Backend::generate_product(ArrayRef<Kernel> neutral, const ProductPlan& plan, Level level) {
  std::vector<Kernel> parts;
  for (const Kernel& part : neutral) parts.push_back(copy_for(part, level));
  return finish(assemble_tensor_product(std::move(parts), plan, level, machine_for(level).passes), level,
                /*has_maps=*/level == Level::sm_90);
}

Expected<Code> Backend::finish(Kernel kernel, Level level, bool has_maps) {
  Module& module = *kernel.module;
  auto& [target, passes] = machine_for(level);
  std::uint64_t moved_local_bytes = move_locals_to_shared_memory(module);
  lower_groups(kernel);
  Streams streams = kernel.interface.groups ? Streams{} : find_streams(kernel);
  Function& entry = build_entry(kernel, streams, has_maps);
  if (!kernel.interface.groups && !kernel.interface.fast_math) hoist_loads_over_divisions(entry);
  lower_atomics(entry, kernel.interface.fast_math);
  if (Error error = link_libdevice(entry, passes)) return error;
  if (kernel.interface.fast_math) entry.addFnAttr("unsafe-fp-math", "true");

  expand_long_moves(entry, *target);
  passes.run(entry, straight_passes);
  if (has_loops(entry)) gpu::unroll_loops(entry, passes);
  passes.run(entry, final_passes);
  // Only code for tensor cores has a later level, and its lanes take runs that are mostly aligned.
  if (kernel.interface.groups) merge_accesses(entry, /*tests_each_address=*/level != Level::sm_70);
  if (level != Level::sm_70) {
    passes.run(entry, "instsimplify");
    simplify_packing(entry);
    passes.run(entry, "adce");
  }
  if (!kernel.interface.fast_math) skip_zero_dividends(entry);
  passes.run(module, "globaldce");
  rename_globals(module);
  if (Error error = verify(module)) return error;

  const bool repeats_gvn = !kernel.interface.is_tiled && entry.size() <= most_blocks_for_gvn;
  target->setOptLevel(repeats_gvn ? CodeGenOptLevel::Aggressive : CodeGenOptLevel::Default);
  Expected<std::string> text = print(module, *target);
  if (!text) return text.takeError();
  return Code{std::move(*text), streams.items_per_thread, tuning::group_size, moved_local_bytes};
}

}  // namespace lambent::compiler::ptx
