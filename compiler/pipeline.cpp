// The steps from a kernel's entry to its descriptor, in order. LAMBENT_DUMP_IR=1 prints the IR after each.
#include "pipeline.hpp"

#include "descriptor.hpp"
#include "dump.hpp"
#include "entries.hpp"
#include "kernel/access_patterns.hpp"
#include "kernel/array_footprints.hpp"
#include "kernel/builtins.hpp"
#include "kernel/certain_conflicts.hpp"
#include "kernel/checks/subscripts.hpp"
#include "kernel/checks/variants.hpp"
#include "kernel/extractor.hpp"
#include "kernel/flatten.hpp"
#include "kernel/host_code.hpp"
#include "kernel/item_memory.hpp"
#include "kernel/limits.hpp"
#include "kernel/local_memory.hpp"
#include "kernel/optimize.hpp"
#include "kernel/printing.hpp"
#include "kernel/updates/sharing.hpp"
#include "kernel/validate_captures.hpp"
#include "kernel/validate_code.hpp"

#include <lambent/detail/builtins.hpp>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/TimeProfiler.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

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

// What the user calls some bytes of an array parameter.
std::string name_of_place(const Regions& regions, const Usage& usage, ArrayRef<RegionPlan> plans, unsigned array,
                          std::optional<Span> bytes) {
  for (RegionId id = 0; id < regions.count(); ++id) {
    if (plans[id].array != array) continue;
    const Region& region = regions[id];
    if (!bytes || region.size == 0) return region.name();
    std::int64_t begin = region.kind == Region::Kind::object ? usage.regions[id].mirror.begin + bytes->begin
                                                             : std::abs(bytes->begin) % region.size;
    std::string name = regions.layout().part_around(region.whole, {begin, begin + bytes->size()}).path;
    return name.empty() ? region.name() : name;
  }
  return "an inner container";
}

// The kernel, and the same with all its updates shared if a launch may need that.
struct NeutralKernels {
  Kernel kernel;
  std::optional<Kernel> fallback;
};

class Pipeline {
 public:
  Pipeline(Module& host, OptimizationLevel level, bool is_checked)
      : host_level_(level), is_checked_(is_checked), extractor_(host, passes_, is_checked), generator_(host, passes_) {}

  // Null if there were errors.
  GlobalVariable* compile(Function& entry, Layout& layout, Diagnostics& diagnostics) {
    std::optional<NeutralKernels> neutral = make_neutral(entry, layout, diagnostics);
    if (!neutral) return nullptr;
    auto& [kernel, fallback] = *neutral;
    Variants variants = optimize_variants(kernel);
    if (fallback && neighbours_share_updates(kernel.interface)) {
      kernel = *std::exchange(fallback, std::nullopt);
      variants = optimize_variants(kernel);
    }
    if (kernel.interface.has_independent_items()) report_certain_conflicts(kernel.interface, diagnostics);
    check_limits(kernel, diagnostics);
    if (diagnostics.has_errors()) return nullptr;

    if (fallback && !needs_proof_at_launch(kernel)) fallback.reset();
    CompiledKernel compiled;
    Error error = generator_.generate(kernel, variants, entry.getName().str(), CodeGenerator::Effort::full, diagnostics)
                      .moveInto(compiled);
    if (!error && fallback) {
      // Few launches need it, and those spend their time in atomics, unless there are updates to combine anyway.
      Variants others = optimize_variants(*fallback);
      compiled.fallback = std::make_unique<CompiledKernel>();
      error =
          generator_
              .generate(*fallback, others, (entry.getName() + ".fallback").str(),
                        compiled.combining ? CodeGenerator::Effort::full : CodeGenerator::Effort::least, diagnostics)
              .moveInto(*compiled.fallback);
    }
    if (error) {
      diagnostics.report_bug(toString(std::move(error)));
      return nullptr;
    }
    for (const CodeNote& note : compiled.interface.cpu_notes) diagnostics.remark(note.place, note.text);
    GlobalVariable& descriptor = emit_descriptor(entry, compiled);
    for (std::unique_ptr<Module>& module : generator_.take_cpu_modules())
      pending_.push_back({std::move(module), descriptor.getName().str()});
    return &descriptor;
  }

  std::vector<PendingCode> take_pending() { return std::move(pending_); }

 private:
  std::optional<NeutralKernels> make_neutral(Function& entry, Layout& layout, Diagnostics& diagnostics) {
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
    LiteralCounts counts = find_literal_counts(entry);
    plan.interface.has_tiny_launch = counts.least <= 2;
    plan.interface.has_one_item = counts.most <= 1 && entry.hasLocalLinkage();  // else other files may launch it
    ArrayTags tags;
    if (is_checked_) name_member_subscripts(code, points_to);
    std::vector<RegionPlan> regions = plan.regions;
    flatten(*kernel, points_to, usage, nested_reads, std::move(plan), is_checked_ ? &tags : nullptr, diagnostics);
    diagnostics.line_tags.replace_locations(*kernel->item);
    dump("flattening", *kernel->module);

    std::optional<Kernel> fallback;
    if (kernel->interface.has_independent_items())
      fallback = share_updates(
          *kernel, passes_, std::bind_front(name_of_place, std::cref(points_to.regions()), std::cref(usage), regions),
          diagnostics);
    if (diagnostics.has_errors()) return std::nullopt;
    if (ArrayTags own_tags = tags; is_checked_ && fallback) add_checks(*fallback, own_tags, passes_, diagnostics);
    if (is_checked_) add_checks(*kernel, tags, passes_, diagnostics);
    dump("sharing updates", *kernel->module);
    return NeutralKernels{std::move(*kernel), std::move(fallback)};
  }

  Variants optimize_variants(Kernel& kernel) {
    Variants others = is_checked_ ? optimize_checked(kernel, passes_) : optimize_unchecked(kernel);
    find_access_patterns(kernel);
    dump("optimisation", *kernel.module);
    if (others.disjoint) dump("specialising for disjoint arrays", *others.disjoint->module);
    measure_memory(kernel);
    if (others.disjoint && others.disjoint->interface.groups) {
      std::uint64_t& bytes = kernel.interface.groups->local_bytes;
      bytes = std::max(bytes, lay_out_locals(*others.disjoint->module));
    }
    return others;
  }

  Variants optimize_unchecked(Kernel& kernel) {
    TimeTraceScope timer("Lambent optimisation");
    optimize(kernel, passes_);
    prune_parameters(kernel);
    find_overwritten_arrays(kernel);
    if (!kernel.interface.groups) find_array_footprints(kernel);
    if (kernel.interface.only_targets) return {};
    return {specialize_for_disjoint_arrays(kernel, passes_), std::nullopt};
  }

  OptimizationLevel host_level_;
  bool is_checked_;
  PassRunner passes_;
  Extractor extractor_;
  CodeGenerator generator_;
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
