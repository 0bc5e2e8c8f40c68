#include "backends/ptx/backend.hpp"

#include "analysis/item_memory.hpp"
#include "backends/gpu/unrolling.hpp"
#include "backends/ptx/atomics.hpp"
#include "backends/ptx/entry.hpp"
#include "backends/ptx/groups.hpp"
#include "backends/ptx/hoisting.hpp"
#include "backends/ptx/libdevice.hpp"
#include "backends/ptx/merging.hpp"
#include "backends/ptx/tuning.hpp"
#include "backends/ptx/zero_dividends.hpp"
#include "versions/llvm.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/Support/Regex.h>

namespace lambent::compiler::ptx {
namespace {

using namespace llvm;

// The oldest cards with independent thread scheduling, which locks and ordered atomics rely on.
constexpr StringLiteral oldest_card = "sm_70";

// At its highest level the code generator runs GVN again, whose time is quadratic in the blocks.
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

// LLVM takes the upper half of a word by unpacking it. If a signed 16-bit load has filled the word, ptxas then reads
// the next two bytes of memory instead of the sign.
std::string shift_for_upper_halves(StringRef text) {
  static const Regex upper(R"(\{ \.reg \.b16 tmp; mov\.b32 \{tmp, (%rs[0-9]+)\}, (%r[0-9]+); \})");
  static const Regex both(R"(mov\.b32[[:space:]]+\{(%rs[0-9]+), (%rs[0-9]+)\}, (%r[0-9]+);)");
  std::string result;
  for (StringRef line : split(text, '\n')) {
    if (line.contains("{tmp,"))
      result += upper.sub(R"({ .reg .b32 tmp; shr.u32 tmp, \2, 16; cvt.u16.u32 \1, tmp; })", line);
    else if (line.contains("{%rs"))
      result += both.sub(R"({ .reg .b32 tmp; cvt.u16.u32 \1, \3; shr.u32 tmp, \3, 16; cvt.u16.u32 \2, tmp; })", line);
    else
      result += line;
    result += '\n';
  }
  return result;
}

Expected<std::string> print(Module& module, TargetMachine& machine) {
  SmallString<0> text;
  raw_svector_ostream stream(text);
  legacy::PassManager passes;
  if (machine.addPassesToEmitFile(passes, stream, nullptr, CodeGenFileType::AssemblyFile))
    return createStringError("LLVM cannot write PTX");
  passes.run(module);
  return shift_for_upper_halves(text);
}

}  // namespace

Backend::Backend()
    : machine_(create_target_machine(Triple("nvptx64-nvidia-cuda"), oldest_card, "+ptx63")), passes_(machine_.get()) {}

Expected<Code> Backend::generate(const Kernel& neutral) {
  Kernel kernel = neutral.clone();
  Module& module = *kernel.module;
  module.setTargetTriple(as_llvm_takes(machine_->getTargetTriple()));
  module.setDataLayout(machine_->createDataLayout());

  lower_groups(kernel);
  Streams streams = kernel.interface.groups ? Streams{} : find_streams(kernel);
  Function& entry = build_entry(kernel, streams);
  if (!kernel.interface.groups && !kernel.interface.fast_math) hoist_loads_over_divisions(entry);
  lower_atomics(entry, kernel.interface.fast_math);
  if (Error error = link_libdevice(entry, passes_)) return error;
  if (kernel.interface.fast_math) entry.addFnAttr("unsafe-fp-math", "true");

  passes_.run(entry, straight_passes);
  if (has_loops(entry)) gpu::unroll_loops(entry, passes_);
  passes_.run(entry, final_passes);
  if (kernel.interface.groups) merge_accesses(entry);
  if (!kernel.interface.fast_math) skip_zero_dividends(entry);
  passes_.run(module, "globaldce");
  rename_globals(module);
  if (Error error = verify(module)) return error;

  machine_->setOptLevel(entry.size() > most_blocks_for_gvn ? CodeGenOptLevel::Default : CodeGenOptLevel::Aggressive);
  Expected<std::string> text = print(module, *machine_);
  if (!text) return text.takeError();
  return Code{std::move(*text), streams.items_per_thread, tuning::group_size};
}

}  // namespace lambent::compiler::ptx
