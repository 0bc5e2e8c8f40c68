// The stages from a kernel's entry to its descriptor, in order. LAMBENT_DUMP_IR=1 prints the IR between them.
#include "pipeline.hpp"

#include "analysis/access_patterns.hpp"
#include "analysis/item_memory.hpp"
#include "analysis/work.hpp"
#include "captures/captures.hpp"
#include "checked/variants.hpp"
#include "dry_run/dry_run.hpp"
#include "extract/extractor.hpp"
#include "extract/launch_facts.hpp"
#include "generate/code_generator.hpp"
#include "host/descriptor.hpp"
#include "host/entries.hpp"
#include "ir/dump.hpp"
#include "link/program.hpp"
#include "optimize/collapse.hpp"
#include "optimize/variants.hpp"
#include "optional/gates.hpp"
#include "optional/rules.hpp"
#include "updates/sharing.hpp"
#include "validate/captures.hpp"
#include "validate/certain_conflicts.hpp"
#include "validate/code.hpp"
#include "validate/limits.hpp"

#include <llvm/Linker/Linker.h>
#include <llvm/Support/TimeProfiler.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

class Pipeline {
 public:
  Pipeline(Module& host, const Entry& first)
      : extractor_(host, passes_, first.is_checked, first.is_at_o1), generator_(host, passes_) {}

  std::vector<PendingCode> pending;

  // Null if there were errors, or if the kernel must wait for the link. At the link, `inputs` are its files.
  GlobalVariable* compile(const Entry& described, const LinkInputs* inputs, Diagnostics& diagnostics) {
    TimeTraceScope timer("Lambent kernel");
    Function& entry = *described.function;
    std::optional<Kernel> kernel = extractor_.extract(entry, diagnostics);
    if (!kernel) return nullptr;
    Rules rules(*kernel->item, described.tree, diagnostics);
    describe_launch(*kernel, described.counts, described.tree, diagnostics);
    dump("extraction", *kernel->module);

    auto missing = [&](StringRef symbol) -> std::optional<Complaint> {
      return inputs ? std::optional(explain_missing(symbol, described.tree, *inputs)) : std::nullopt;
    };
    if (calls_other_files(*kernel->item, extractor_))
      return validate_code(*kernel->item, extractor_, missing, diagnostics), nullptr;

    Layout layout(described.tree);
    Captures captures(*kernel, layout, diagnostics);
    validate_captures(*kernel->item, captures.points_to, diagnostics);
    validate_code(*kernel->item, extractor_, missing, diagnostics);
    validate_origins(*kernel->item, captures.points_to, diagnostics);
    captures.find_uses(diagnostics);
    if (diagnostics.has_errors()) return nullptr;
    captures.flatten(diagnostics);
    auto [dry_run, probe] = split_off_dry_run(*kernel, captures.tags, passes_, diagnostics);
    dump("flattening", *kernel->module);

    std::optional<Kernel> all_shared =
        share_updates(*kernel, passes_, std::bind_front(&Captures::name_of, &captures), diagnostics);
    if (diagnostics.has_errors()) return nullptr;
    dump("sharing updates", *kernel->module);

    KernelForms forms = optimize(std::move(*kernel), dry_run, captures, diagnostics);
    if (all_shared && neighbours_share_updates(forms.general.interface))
      forms = optimize(*std::exchange(all_shared, std::nullopt), dry_run, captures, diagnostics);
    rules.apply(forms.general, diagnostics);
    report_certain_conflicts(forms.general.interface, diagnostics);
    check_limits(forms.general, diagnostics);
    if (diagnostics.has_errors()) return nullptr;
    if (described.is_checked) name_unchecked_arrays(forms.general.interface, diagnostics);
    if (forms.product_parts.empty()) forms.collapsed = collapse_loops(forms.general, rules.keeps_outer_loop(), passes_);
    std::optional<KernelForms> fallback;
    if (all_shared && needs_proof_at_launch(forms.general))
      fallback = optimize(std::move(*all_shared), dry_run, captures, diagnostics);
    // Each launch enforces the rules, so one that needs a fallback that breaks them is refused then.
    if (Diagnostics unheard = diagnostics; fallback) rules.apply(fallback->general, unheard);

    std::optional<CompiledKernel> compiled_probe;
    if (Diagnostics unheard = diagnostics; probe && forms.general.interface.dry_run)
      compiled_probe = generator_.generate(optimize(std::move(*probe), {}, captures, unheard), {}, "", unheard);
    std::optional<CompiledKernel> compiled =
        generator_.generate(std::move(forms), std::move(fallback), entry.getName(), diagnostics);
    if (!compiled) return nullptr;
    if (compiled_probe) compiled->probe = std::make_unique<CompiledKernel>(std::move(*compiled_probe));

    GlobalVariable& descriptor = emit_descriptor(entry, *compiled);
    for (std::unique_ptr<Module>& module : generator_.take_cpu_modules())
      pending.push_back({std::move(module), descriptor.getName().str()});
    return &descriptor;
  }

 private:
  KernelForms optimize(Kernel kernel, const std::optional<Kernel>& dry_run, const Captures& captures,
                       const Diagnostics& diagnostics) {
    TimeTraceScope timer("Lambent optimisation");
    bool is_checked = kernel.interface.checks.has_value();
    std::optional<Kernel> own_dry_run = dry_run ? std::optional(dry_run->clone()) : std::nullopt;
    KernelForms forms =
        is_checked ? optimize_checked(std::move(kernel), std::move(own_dry_run), captures.tags, passes_, diagnostics)
                   : optimize_plain(std::move(kernel), std::move(own_dry_run), passes_);
    find_access_patterns(forms.general);
    estimate_work(forms.general);
    measure_memory(forms);
    forms.general.interface.sees_alignment = sees_alignment(*forms.general.item);
    dump("optimisation", *forms.general.module);
    dump_addresses(forms.general);
    for (const KernelForms::Guarded& form : forms.faster) dump("specialising", *form.kernel.module);
    return forms;
  }

  PassRunner passes_;
  Extractor extractor_;
  CodeGenerator generator_;
};

struct CompiledFile {
  SmallVector<std::pair<Function*, Constant*>> descriptors;
  std::vector<Entry> unfinished;
  std::vector<std::pair<Entry, std::string>> refused;  // optional ones, with the reason if they were tried
  std::vector<PendingCode> pending;
};

// At the link there are no gates.
CompiledFile compile_file(Module& host, std::vector<Entry> entries, Gates* gates, const LinkInputs* inputs,
                          PrintedErrors& printed) {
  if (entries.empty()) return {};
  Pipeline pipeline(host, entries.front());
  CompiledFile file;
  for (Entry& entry : entries) {
    Diagnostics diagnostics(host, entry.tree);
    if (gates && entry.tree.is_optional && !gates->needs(*entry.function)) {
      file.refused.emplace_back(std::move(entry), "");
    } else if (GlobalVariable* descriptor = pipeline.compile(entry, inputs, diagnostics)) {
      file.descriptors.emplace_back(entry.function, descriptor);
    } else if (entry.tree.is_optional && diagnostics.has_errors()) {
      if (gates) gates->refuse(*entry.function, diagnostics.summary());
      file.refused.emplace_back(std::move(entry), diagnostics.summary());
    } else {
      file.unfinished.push_back(std::move(entry));
      diagnostics.print(printed);
    }
  }
  file.pending = std::move(pipeline.pending);
  return file;
}

}  // namespace

std::vector<PendingCode> compile_kernels(Module& host, OptimizationLevel level) {
  PrintedErrors printed;
  std::vector<Entry> entries = take_entries(host, level == OptimizationLevel::O1);
  Gates gates(host, entries);
  CompiledFile file = compile_file(host, std::move(entries), &gates, nullptr, printed);
  if (!printed.empty()) return abandon(host), std::vector<PendingCode>();
  for (auto [entry, descriptor] : zip(file.unfinished, keep_code(host, file.unfinished))) {
    resolve_descriptor(*entry.function, *descriptor);
    gates.wait_for_link(*entry.function, *descriptor);
  }
  for (auto [entry, descriptor] : file.descriptors) resolve_descriptor(*entry, *descriptor);
  for (const Entry& entry : make_first_range(file.refused))
    resolve_descriptor(*entry.function, *ConstantPointerNull::get(entry.function->getType()));
  gates.resolve();
  return std::move(file.pending);
}

void finish_kernels(Module& request) {
  std::optional<LinkInputs> inputs = LinkInputs::named_by(request);
  if (!inputs) return;
  PrintedErrors printed;
  for (const KeptCode& code : inputs->code_with_kernels()) {
    std::unique_ptr<Module> kept;
    if (Error error = load_program(code, *inputs, request.getContext()).moveInto(kept))
      return request.getContext().emitError(toString(std::move(error)));
    std::vector<Entry> entries = unfinished_entries(*kept);
    // An inline function's kernel is in each file that calls it.
    erase_if(entries, [&](const Entry& entry) { return request.getNamedValue(entry.function->getName()); });
    CompiledFile file = compile_file(*kept, std::move(entries), nullptr, &*inputs, printed);
    if (!printed.empty()) continue;
    for (const auto& [entry, reason] : file.refused)
      file.descriptors.emplace_back(entry.function, &refuse_at_link(entry, reason));
    link_cpu_code(*kept, std::move(file.pending));
    keep_only_descriptors(*kept, file.descriptors);
    Linker::linkModules(request, std::move(kept));
  }
}

}  // namespace lambent::compiler
