// The stages from a kernel's entry to its descriptor, in order. LAMBENT_DUMP_IR=1 prints the IR between them.
#include "pipeline.hpp"

#include "analysis/access_patterns.hpp"
#include "analysis/item_memory.hpp"
#include "analysis/work.hpp"
#include "captures/captures.hpp"
#include "checked/variants.hpp"
#include "extract/extractor.hpp"
#include "extract/launch_facts.hpp"
#include "generate/code_generator.hpp"
#include "host/descriptor.hpp"
#include "host/entries.hpp"
#include "ir/dump.hpp"
#include "optimize/variants.hpp"
#include "updates/sharing.hpp"
#include "validate/captures.hpp"
#include "validate/certain_conflicts.hpp"
#include "validate/code.hpp"
#include "validate/limits.hpp"

#include <llvm/Support/TimeProfiler.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

class Pipeline {
 public:
  Pipeline(Module& host, OptimizationLevel level, bool is_checked)
      : extractor_(host, passes_, is_checked, level == OptimizationLevel::O1), generator_(host, passes_) {}

  std::vector<PendingCode> pending;

  // Null if there were errors.
  GlobalVariable* compile(Function& entry, Layout& layout, Diagnostics& diagnostics) {
    TimeTraceScope timer("Lambent kernel");
    std::optional<Kernel> kernel = extractor_.extract(entry, diagnostics);
    if (!kernel) return nullptr;
    describe_launch(*kernel, entry, layout.tree(), diagnostics);
    dump("extraction", *kernel->module);

    Captures captures(*kernel, layout);
    validate_captures(*kernel->item, captures.points_to, diagnostics);
    validate_code(*kernel->item, extractor_, diagnostics);
    validate_origins(*kernel->item, captures.points_to, diagnostics);
    captures.find_uses(diagnostics);
    if (diagnostics.has_errors()) return nullptr;
    captures.flatten(diagnostics);
    dump("flattening", *kernel->module);

    std::optional<Kernel> all_shared =
        share_updates(*kernel, passes_, std::bind_front(&Captures::name_of, &captures), diagnostics);
    if (diagnostics.has_errors()) return nullptr;
    dump("sharing updates", *kernel->module);

    KernelForms forms = optimize(std::move(*kernel), captures, diagnostics);
    if (all_shared && neighbours_share_updates(forms.general.interface))
      forms = optimize(*std::exchange(all_shared, std::nullopt), captures, diagnostics);
    report_certain_conflicts(forms.general.interface, diagnostics);
    check_limits(forms.general, diagnostics);
    if (diagnostics.has_errors()) return nullptr;
    std::optional<KernelForms> fallback;
    if (all_shared && needs_proof_at_launch(forms.general))
      fallback = optimize(std::move(*all_shared), captures, diagnostics);

    std::optional<CompiledKernel> compiled =
        generator_.generate(std::move(forms), std::move(fallback), entry.getName(), diagnostics);
    if (!compiled) return nullptr;

    GlobalVariable& descriptor = emit_descriptor(entry, *compiled);
    for (std::unique_ptr<Module>& module : generator_.take_cpu_modules())
      pending.push_back({std::move(module), descriptor.getName().str()});
    return &descriptor;
  }

 private:
  KernelForms optimize(Kernel kernel, const Captures& captures, const Diagnostics& diagnostics) {
    TimeTraceScope timer("Lambent optimisation");
    bool is_checked = kernel.interface.checks.has_value();
    KernelForms forms = is_checked ? optimize_checked(std::move(kernel), captures.tags, passes_, diagnostics)
                                   : optimize_plain(std::move(kernel), passes_);
    find_access_patterns(forms.general);
    estimate_work(forms.general);
    measure_memory(forms);
    dump("optimisation", *forms.general.module);
    dump_addresses(forms.general);
    for (const KernelForms::Guarded& form : forms.faster) dump("specialising", *form.kernel.module);
    return forms;
  }

  PassRunner passes_;
  Extractor extractor_;
  CodeGenerator generator_;
};

}  // namespace

std::vector<PendingCode> compile_kernels(Module& host, OptimizationLevel level) {
  std::vector<Entry> entries = take_entries(host);
  if (entries.empty()) return {};
  Pipeline pipeline(host, level, entries.front().is_checked);
  PrintedErrors printed;
  SmallVector<std::pair<Function*, Constant*>> descriptors;
  for (Entry& entry : entries) {
    Diagnostics diagnostics(host, entry.tree);
    Layout layout(std::move(entry.tree));
    descriptors.emplace_back(entry.function, pipeline.compile(*entry.function, layout, diagnostics));
    diagnostics.print(printed);
  }
  if (!printed.empty()) return abandon(host), std::vector<PendingCode>();
  for (auto [entry, descriptor] : descriptors) resolve_descriptor(*entry, *descriptor);
  return std::move(pipeline.pending);
}

}  // namespace lambent::compiler
