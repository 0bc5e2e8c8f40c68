// The steps from a kernel's entry to its descriptor, in order. LAMBENT_DUMP_IR=1 prints the IR after each.
#include "pipeline.hpp"

#include "cpu/backend.hpp"
#include "descriptor.hpp"
#include "entries.hpp"
#include "kernel/array_footprints.hpp"
#include "kernel/builtins.hpp"
#include "kernel/checks/subscripts.hpp"
#include "kernel/checks/variants.hpp"
#include "kernel/extractor.hpp"
#include "kernel/flatten.hpp"
#include "kernel/host_code.hpp"
#include "kernel/item_memory.hpp"
#include "kernel/limits.hpp"
#include "kernel/line_tags.hpp"
#include "kernel/local_memory.hpp"
#include "kernel/optimize.hpp"
#include "kernel/printing.hpp"
#include "kernel/races.hpp"
#include "kernel/validate_captures.hpp"
#include "kernel/validate_code.hpp"

#include <lambent/detail/builtins.hpp>

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/TimeProfiler.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

void dump(StringRef step, const Module& module) {
  if (sys::Process::GetEnv("LAMBENT_DUMP_IR")) errs() << "; After " << step << "\n" << module << "\n";
}

// Profilers show this name: `kernel_heat_42` for line 42 of heat.cpp.
std::string kernel_name(const SourcePlace& place) {
  std::string name = ("kernel_" + sys::path::stem(place.file) + "_" + Twine(place.line)).str();
  std::ranges::replace_if(name, [](char letter) { return !isAlnum(letter); }, '_');
  return name;
}

void describe_launch(Interface& interface, const Function& entry, const CaptureTree& tree,
                     std::uint64_t exchange_bytes) {
  interface.place = tree.place;
  interface.file_targets = tree.targets;
  interface.name = kernel_name(tree.place);
  interface.fast_math = entry.getFnAttribute("unsafe-fp-math").getValueAsBool();
  interface.dimensions = tree.group_extent.empty() ? tree.indices.size() : tree.group_extent.size();
  if (tree.group_extent.empty()) return;
  interface.groups = detail::group_needs{{}, 0, exchange_bytes};
  copy(tree.group_extent, interface.groups->extent);
}

class Pipeline {
 public:
  Pipeline(Module& host, OptimizationLevel level, bool is_checked)
      : host_level_(level), is_checked_(is_checked), extractor_(host, passes_, is_checked), cpu_(host) {}

  // Null if there were errors.
  GlobalVariable* compile(Function& entry, Layout& layout, Diagnostics& diagnostics) {
    std::optional<Kernel> kernel = make_neutral(entry, layout, diagnostics);
    if (!kernel) return nullptr;
    Variants others = is_checked_ ? optimize_checked(*kernel, passes_) : optimize_unchecked(*kernel);
    dump("optimisation", *kernel->module);
    if (others.disjoint) dump("specialising for disjoint arrays", *others.disjoint->module);
    measure_memory(*kernel);
    if (others.disjoint && others.disjoint->interface.groups) {
      std::uint64_t& bytes = kernel->interface.groups->local_bytes;
      bytes = std::max(bytes, lay_out_locals(*others.disjoint->module));
    }
    check_limits(*kernel, diagnostics);
    if (diagnostics.has_errors()) return nullptr;

    SmallVector<CompiledCode, 2> variants;
    Error error = verify(*kernel->module);
    if (!error) error = generate(*kernel, entry, diagnostics, variants);
    if (!error && others.disjoint) error = generate(*others.disjoint, entry, diagnostics, variants);
    if (!error && others.watched)
      error = cpu_.generate_watched(std::move(*others.watched), watched_function_name(entry), *kernel->interface.checks)
                  .moveInto(pending_.emplace_back().module);
    if (error) {
      diagnostics.report_bug(toString(std::move(error)));
      return nullptr;
    }
    for (const CodeNote& note : kernel->interface.cpu_notes) diagnostics.remark(note.place, note.text);
    for (ArrayParameter& array : kernel->interface.arrays)
      for (AccessSite& site : array.sites) site.place = diagnostics.user_place(line_tags_.location(site.line_tag));
    GlobalVariable& descriptor = emit_descriptor(entry, kernel->interface, variants);
    for (PendingCode& code : pending_)
      if (code.descriptor.empty()) code.descriptor = descriptor.getName();
    return &descriptor;
  }

  std::vector<PendingCode> take_pending() { return std::move(pending_); }

 private:
  std::optional<Kernel> make_neutral(Function& entry, Layout& layout, Diagnostics& diagnostics) {
    TimeTraceScope timer("Lambent kernel");
    std::optional<Kernel> kernel = extractor_.extract(entry);
    if (!kernel) {
      diagnostics.report("has more than " + Twine(Extractor::size_limit) + " instructions once its calls are inlined",
                         "turn repeated calls into loops, or split it into several launches");
      return std::nullopt;
    }
    dump("extraction", *kernel->module);

    Function& code = *kernel->item;
    if (host_level_ == OptimizationLevel::O1) allow_unrolling(code);
    std::optional<std::uint32_t> only_targets = take_targets(code);
    std::vector<PrintSite> prints = mark_prints(code, diagnostics);
    std::uint64_t exchange_bytes = allocate_locals(code);
    PointsTo points_to(code, layout);
    validate_captures(code, points_to, diagnostics);
    validate_code(code, extractor_, diagnostics);
    if (!diagnostics.has_errors()) validate_origins(code, points_to, diagnostics);
    Usage usage = find_usage(code, points_to, /*pass_values=*/true, diagnostics);
    if (layout.tree().group_extent.empty()) report_races(code, points_to, usage, diagnostics);
    std::vector<NestedRead> nested_reads = find_nested_reads(code, points_to, usage, diagnostics);
    if (diagnostics.has_errors()) return std::nullopt;

    ParameterPlan plan = plan_parameters(points_to.regions(), usage, is_checked_, code.getContext());
    if (!fits_every_device(plan.interface)) {
      usage = find_usage(code, points_to, /*pass_values=*/false, diagnostics);
      plan = plan_parameters(points_to.regions(), usage, is_checked_, code.getContext());
    }
    describe_launch(plan.interface, entry, layout.tree(), exchange_bytes);
    plan.interface.prints = std::move(prints);
    plan.interface.only_targets = only_targets;
    ArrayTags tags;
    if (is_checked_) name_member_subscripts(code, points_to);
    flatten(*kernel, points_to, usage, nested_reads, std::move(plan), is_checked_ ? &tags : nullptr, diagnostics);
    if (is_checked_) add_checks(*kernel, tags, passes_, diagnostics);
    line_tags_.replace_locations(*kernel->item);
    dump("flattening", *kernel->module);
    return kernel;
  }

  Variants optimize_unchecked(Kernel& kernel) {
    TimeTraceScope timer("Lambent optimisation");
    optimize(kernel, passes_);
    prune_parameters(kernel);
    find_overwritten_arrays(kernel);
    find_accumulated_arrays(kernel);
    if (!kernel.interface.groups) find_array_footprints(kernel);
    if (kernel.interface.only_targets) return {};
    return {specialize_for_disjoint_arrays(kernel, passes_), std::nullopt};
  }

  // Takes the line tags out of the kernel, once the CPU back end has had them.
  Error generate(Kernel& kernel, const Function& entry, const Diagnostics& diagnostics,
                 SmallVectorImpl<CompiledCode>& variants) {
    CompiledCode& code = variants.emplace_back();
    if (kernel.interface.has_target(detail::for_cpu)) {
      code.cpu_prefix = (entry.getName() + (variants.size() > 1 ? ".disjoint" : "")).str();
      if (Error error = generate_for_cpu(kernel, diagnostics, code)) return error;
    }
    StripDebugInfo(*kernel.module);
#ifdef LAMBENT_HAS_CUDA
    if (kernel.interface.has_target(detail::for_cuda))
      if (TimeTraceScope timer("Lambent PTX"); Error error = ptx_.generate(kernel).moveInto(code.ptx)) return error;
#endif
    if (!kernel.interface.has_target(detail::for_opencl)) return Error::success();
    TimeTraceScope timer("Lambent OpenCL");
    if (kernel.interface.groups && variants.size() == 1)
      if (Error error = opencl::generate(kernel, opencl::Form::serial).moveInto(code.serial_opencl)) return error;
    return opencl::generate(kernel).moveInto(code.opencl);
  }

  Error generate_for_cpu(Kernel& kernel, const Diagnostics& diagnostics, CompiledCode& code) {
    TimeTraceScope timer("Lambent CPU");
    cpu::Code cpu;
    if (Error error = cpu_.generate(kernel, code.cpu_prefix).moveInto(cpu)) return error;
    dump("the CPU back end", *cpu.module);
    code.cpu_item_bytes = cpu.item_bytes;
    pending_.push_back({std::move(cpu.module), ""});
    for (const cpu::Remark& remark : cpu.report) {
      CodeNote note{remark.text, diagnostics.user_place(line_tags_.location(remark.line_tag))};
      if (!is_contained(kernel.interface.cpu_notes, note)) kernel.interface.cpu_notes.push_back(std::move(note));
    }
    return Error::success();
  }

  OptimizationLevel host_level_;
  bool is_checked_;
  PassRunner passes_;
  Extractor extractor_;
  LineTags line_tags_;
#ifdef LAMBENT_HAS_CUDA
  ptx::Backend ptx_;
#endif
  cpu::Backend cpu_;
  std::vector<PendingCode> pending_;
};

}  // namespace

std::vector<PendingCode> compile_kernels(Module& host, OptimizationLevel level) {
  StringMap<std::string> listers;
  std::vector<Entry> entries = take_entries(host, listers);
  if (entries.empty()) return {};
  if (Triple triple(host.getTargetTriple()); triple.getArch() != Triple::x86_64 || triple.isX32()) {
    host.getContext().emitError("Lambent compiles kernels only in programs for x86-64, not for " + triple.str());
    return {};
  }

  Pipeline pipeline(host, level, entries.front().is_checked);
  SmallVector<std::pair<Function*, Constant*>> descriptors;
  for (Entry& entry : entries) {
    Expected<CaptureTree> tree = parse_capture_tree(entry.capture_tree);
    if (!tree) {
      consumeError(tree.takeError());
      host.getContext().emitError("Lambent's front end did not run: compile with lambent-c++, or add -fplugin");
      return {};
    }
    for (Shape& shape : tree->shapes)
      if (shape.finder) shape.finder->lister = listers.lookup(shape.finder->lister);
    Diagnostics diagnostics(host, *tree);
    Layout layout(std::move(*tree));
    Constant* descriptor = pipeline.compile(*entry.function, layout, diagnostics);
    diagnostics.print();
    descriptors.emplace_back(entry.function,
                             descriptor ? descriptor : Constant::getNullValue(entry.function->getType()));
  }
  for (auto [entry, descriptor] : descriptors) resolve_descriptor(*entry, *descriptor);
  return pipeline.take_pending();
}

void link_cpu_code(Module& host, std::vector<PendingCode> pending) {
  if (pending.empty()) return;
  Linker linker(host);
  for (PendingCode& code : pending) {
    if (!code.module) continue;
    SmallVector<std::string, detail::isa_count> names;
    for (const Function& function : *code.module)
      if (!function.isDeclaration()) names.push_back(function.getName().str());
    // A launch in dead code has taken its descriptor with it.
    linker.linkInModule(std::move(code.module), Linker::LinkOnlyNeeded);
    GlobalVariable* descriptor = host.getNamedGlobal(code.descriptor);
    for (const std::string& name : names)
      if (Function* function = host.getFunction(name)) {
        function->setLinkage(Function::InternalLinkage);
        function->setComdat(descriptor ? descriptor->getComdat() : nullptr);
      }
  }
}

}  // namespace lambent::compiler
