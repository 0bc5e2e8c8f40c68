#include "generate/code_generator.hpp"

#include "ir/builtins.hpp"
#include "ir/dump.hpp"
#include "ir/shared_update.hpp"
#include "ir/target.hpp"
#include "updates/combining/combining.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/Support/TimeProfiler.h>

namespace lambent::compiler {
namespace {

using namespace llvm;
using detail::variant_shape;

bool combines(const Interface& interface) {
  return !interface.combined_variables.empty() || !interface.combined_tables.empty();
}

// Leaves one variant, and the CPU its lowest instruction set.
void simplify(KernelForms& forms) {
  Interface& interface = forms.general.interface;
  forms.faster.clear();
  interface.combined_variables.clear();
  interface.combined_tables.clear();
  bool has_lower = false;
  for (unsigned isa = 0; isa < detail::isa_count; ++isa)
    if (interface.has_isa(isa) && std::exchange(has_lower, true))
      interface.file_targets |= detail::without_baseline << isa;
}

// For `form`, which is made from the kernel that has the interface `own`.
CompiledVariant variant_of(const Kernel& form, const Interface& own, std::uint32_t guard, variant_shape shape) {
  return {guard, shape, std::uint32_t(form.interface.arrays.size() - own.arrays.size()),
          std::uint32_t(form.interface.values.size() - own.values.size()), own.private_bytes};
}

Error add_serial_variant(const Kernel& form, const Interface& own, std::uint32_t guard, CompiledKernel& compiled) {
  if (!own.groups || !own.has_target(detail::for_opencl)) return Error::success();
  // Of the algorithms' kernels, a driver for processors gets only those with groups of one.
  if (own.only_targets && own.groups->extent[0] > 1) return Error::success();
  TimeTraceScope timer("Lambent OpenCL");
  CompiledVariant& serial = compiled.variants.emplace_back(
      variant_of(form, own, guard | detail::if_driver_breaks_groups, variant_shape::serial_groups));
  if (Error error = opencl::generate(form, opencl::Form::serial).moveInto(serial.opencl)) return error;
  serial.item_bytes = serial.opencl.item_bytes;
  return Error::success();
}

void add_notes(const Report& report, const Diagnostics& diagnostics, std::vector<CodeNote>& notes) {
  for (const Remark& remark : report) {
    CodeNote note{remark.text, diagnostics.user_place(diagnostics.line_tags.location(remark.line_tag))};
    if (!is_contained(notes, note)) notes.push_back(std::move(note));
  }
}

}  // namespace

std::optional<CompiledKernel> CodeGenerator::generate(KernelForms forms, std::optional<KernelForms> fallback,
                                                      StringRef prefix, Diagnostics& diagnostics) {
  CompiledKernel compiled;
  Error error = add_tensor_variants(forms, compiled);
  if (!error) error = add_tiled_variant(forms, diagnostics, compiled);
  if (!error) error = generate(forms, prefix.str(), diagnostics, compiled);
  if (!error && forms.collapsed)
    error = add_collapsed_variants(std::move(*forms.collapsed), (prefix + ".collapsed").str(), diagnostics, compiled);
  if (!error && fallback) {
    // Few launches need it, and those spend their time in atomics, unless there are updates to combine anyway.
    if (!combines(compiled.interface)) simplify(*fallback);
    compiled.fallback = std::make_unique<CompiledKernel>();
    error = generate(*fallback, (prefix + ".fallback").str(), diagnostics, *compiled.fallback);
  }
  if (error) {
    diagnostics.report_bug(toString(std::move(error)));
    cpu_modules_.clear();
    return std::nullopt;
  }
  // An algorithm's groups of one item are not meant for vectors, and their shape is not the user's.
  if (Interface& own = compiled.interface; own.only_targets && own.groups && own.groups->extent[0] == 1)
    own.cpu_notes.clear();
  for (const CodeNote& note : compiled.interface.cpu_notes) diagnostics.remark(note.place, note.text);
  for (const CodeNote& note : compiled.interface.gpu_notes) diagnostics.remark(note.place, "on a GPU, " + note.text);
  return compiled;
}

Error CodeGenerator::generate(KernelForms& forms, const std::string& prefix, const Diagnostics& diagnostics,
                              CompiledKernel& compiled) {
  Kernel& kernel = forms.general;
  Interface& interface = kernel.interface;
  if (Error error = verify(*kernel.module)) return error;
  if (combines(interface))
    if (Error error = add_combining_variants(kernel, prefix + ".combining", diagnostics, compiled)) return error;
  std::vector<CodeNote> combining_notes = std::exchange(interface.cpu_notes, {});

  variant_shape shape = interface.groups ? variant_shape::groups : variant_shape::items;
  CompiledVariant general = variant_of(kernel, interface, 0, shape);
  if (Error error = generate_code(kernel, prefix, diagnostics, general)) return error;
  std::vector<CompiledVariant> faster;
  for (auto& [form, guard] : forms.faster) {
    std::string name = prefix + ".guarded" + std::to_string(guard);
    if (Error error =
            generate_code(form, name, diagnostics, faster.emplace_back(variant_of(form, interface, guard, shape))))
      return error;
    // Arrays seldom overlap.
    if (guard == detail::if_arrays_are_disjoint) interface.cpu_notes = form.interface.cpu_notes;
    // In serial groups, only dropping the checks is worth a second text.
    if ((guard & detail::if_footprints_lie_inside) != 0)
      if (Error error = add_serial_variant(form, interface, guard, compiled)) return error;
  }
  if (Error error = add_serial_variant(kernel, interface, 0, compiled)) return error;
  append_range(compiled.variants, faster);
  compiled.variants.push_back(std::move(general));

  if (forms.instrumented) {
    make_updates_atomic(*forms.instrumented->item);
    compiled.instrumented_function = prefix + ".instrumented";
    if (Error error = cpu_.generate_instrumented(std::move(*forms.instrumented), compiled.instrumented_function,
                                                 *interface.checks)
                          .moveInto(cpu_modules_.emplace_back()))
      return error;
  }

  if (forms.dry_run) {
    TimeTraceScope timer("Lambent dry run");
    compiled.dry_run_function = prefix + ".dry_run";
    if (Error error = cpu_.generate_dry_run(std::move(*forms.dry_run), compiled.dry_run_function, *interface.dry_run)
                          .moveInto(cpu_modules_.emplace_back()))
      return error;
  }

  auto place_of = [&](unsigned tag) { return diagnostics.user_place(diagnostics.line_tags.location(tag)); };
  for (ArrayParameter& array : interface.arrays)
    for (AccessSite& site : array.sites) site.place = place_of(site.line_tag);
  for (PatternSite& site : interface.patterns.sites) site.place = place_of(site.line_tag);
  // They describe the code that usually runs.
  if (combines(interface)) interface.cpu_notes = std::move(combining_notes);
  compiled.interface = std::move(interface);
  return Error::success();
}

Error CodeGenerator::add_combining_variants(Kernel& kernel, const std::string& prefix, const Diagnostics& diagnostics,
                                            CompiledKernel& compiled) {
  TimeTraceScope timer("Lambent combining");
  auto add = [&](Kernel& form, std::uint32_t device, std::uint32_t targets, variant_shape shape) -> Error {
    dump("combining", *form.module);
    if (Error error = verify(*form.module)) return error;
    form.interface.only_targets = form.interface.only_targets.value_or(detail::for_all) & targets;
    return generate_code(form, prefix, diagnostics,
                         compiled.variants.emplace_back(
                             variant_of(form, kernel.interface, detail::if_updates_can_wait | device, shape)));
  };
  std::vector<CodeNote> notes;
  if (kernel.interface.has_target(detail::for_cpu)) {
    Kernel in_threads = combine_in_threads(kernel, passes_);
    if (Error error = add(in_threads, detail::on_cpu, detail::for_cpu, variant_shape::combining_threads)) return error;
    notes = std::move(in_threads.interface.cpu_notes);
  }
  if (kernel.interface.has_target(detail::for_opencl)) {
    Kernel in_groups = combine_in_groups(kernel, Groups::on_processor, passes_);
    if (Error error = add(in_groups, detail::on_opencl_processor, detail::for_opencl, variant_shape::combining_groups))
      return error;
  }
  if (std::uint32_t gpus = detail::for_cuda | detail::for_opencl; kernel.interface.has_target(gpus)) {
    Kernel in_groups = combine_in_groups(kernel, Groups::on_gpu, passes_);
    if (Error error = add(in_groups, detail::on_gpu, gpus, variant_shape::combining_groups)) return error;
  }
  kernel.interface.cpu_notes = std::move(notes);
  return Error::success();
}

// They go before the others, and their notes take the place of those.
Error CodeGenerator::add_collapsed_variants(CollapsedKernel collapsed, const std::string& prefix,
                                            const Diagnostics& diagnostics, CompiledKernel& compiled) {
  TimeTraceScope timer("Lambent collapsed loops");
  KernelForms forms{.general = std::move(collapsed.kernel)};
  Kernel& kernel = forms.general;
  Interface& interface = kernel.interface;
  dump("collapsing loops", *kernel.module);
  if (Error error = verify(*kernel.module)) return error;
  CompiledKernel own;
  if (Error error = add_tiled_variant(forms, diagnostics, own)) return error;
  if (combines(interface))
    if (Error error = add_combining_variants(kernel, prefix + ".combining", diagnostics, own)) return error;
  // Where it combines only tables, `cpu` may find atomics faster in the middle of a launch.
  if (interface.combined_variables.empty()) {
    if (combines(interface)) interface.only_targets = detail::for_cpu;
    CompiledVariant& plain = own.variants.emplace_back(
        variant_of(kernel, interface, combines(interface) ? detail::on_cpu : 0, variant_shape::items));
    if (Error error = generate_code(kernel, prefix, diagnostics, plain)) return error;
  }
  for (CompiledVariant& variant : own.variants)
    variant.guard |= detail::if_loops_collapse | detail::if_arrays_are_disjoint;
  compiled.variants.insert(compiled.variants.begin(), own.variants.begin(), own.variants.end());
  compiled.collapse = {std::move(collapsed.steps), std::move(collapsed.last_indices), std::move(interface.patterns)};

  Report report;
  for (unsigned tag : collapsed.line_tags)
    report.emplace_back("this loop becomes a dimension of the range, where a launch finds its iterations independent",
                        tag);
  for (auto notes : {&Interface::cpu_notes, &Interface::gpu_notes}) {
    (compiled.interface.*notes).clear();
    add_notes(report, diagnostics, compiled.interface.*notes);
    append_range(compiled.interface.*notes, interface.*notes);
  }
  return Error::success();
}

Error CodeGenerator::add_tensor_variants([[maybe_unused]] KernelForms& forms,
                                         [[maybe_unused]] CompiledKernel& compiled) {
#ifdef LAMBENT_HAS_CUDA
  Interface& own = forms.general.interface;
  if (!own.has_target(detail::for_cuda) || own.checks) return Error::success();
  auto prepare = [](Kernel& kernel) {
    make_updates_atomic(*kernel.item);
    StripDebugInfo(*kernel.module);
  };
  if (own.groups && !calls_of(Builtin::warp_product, *forms.general.item).empty()) {
    TimeTraceScope timer("Lambent tensor cores");
    Kernel kernel = forms.general.clone();
    prepare(kernel);
    own.gpu_notes.push_back({"products of tiles run on tensor cores, from sm_80 on", own.place});
    compiled.variants.push_back(variant_of(kernel, own, detail::on_sm80, variant_shape::groups));
    return ptx_.generate(kernel, ptx::Level::sm_80).moveInto(compiled.variants.back().ptx);
  }
  if (forms.product_parts.empty() || own.parameter_bytes() > cuda_parameter_bytes / 2) return Error::success();
  if (!own.combined_variables.empty()) {
    own.gpu_notes.push_back(
        {"no tensor cores, since all sums update one variable; store them, and reduce afterwards", own.place});
    return Error::success();
  }
  TimeTraceScope timer("Lambent tensor cores");
  for_each(forms.product_parts, prepare);
  compiled.product = ptx::plan_tensor_product(forms.product_parts);
  if (!compiled.product) return Error::success();
  own.gpu_notes.push_back({compiled.product->describe(), own.place});
  for (auto [level, guard] : {std::pair(ptx::Level::sm_90, detail::on_sm90), {ptx::Level::sm_80, detail::on_sm80}}) {
    compiled.variants.push_back({guard | detail::if_tiles_pay, variant_shape::tensor_product, 0,
                                 detail::tensor::value_count, own.private_bytes});
    if (Error error =
            ptx_.generate_product(forms.product_parts, *compiled.product, level).moveInto(compiled.variants.back().ptx))
      return error;
  }
#endif
  return Error::success();
}

Error CodeGenerator::add_tiled_variant(KernelForms& forms, const Diagnostics& diagnostics, CompiledKernel& compiled) {
  Interface& own = forms.general.interface;
  if (combines(own) || (own.checks && forms.faster.empty())) return Error::success();
  TimeTraceScope timer("Lambent GPU tiles");
  bool has_faster = !forms.faster.empty();
  Report report;
  std::optional<gpu::TiledKernel> tiled =
      gpu::tile(has_faster ? forms.faster[0].kernel : forms.general, passes_, report);
  add_notes(report, diagnostics, own.gpu_notes);
  if (!tiled) return Error::success();
  dump("tiling for GPUs", *tiled->kernel.module);
  if (Error error = verify(*tiled->kernel.module)) return error;
  std::uint32_t guard = tiled->guard | (has_faster ? forms.faster[0].guard : 0);
  CompiledVariant& variant =
      compiled.variants.emplace_back(variant_of(tiled->kernel, own, guard, variant_shape::tiles));
  variant.tile_plan = std::move(tiled->plan);
  return generate_code(tiled->kernel, "", diagnostics, variant);
}

// Takes the line tags out of the kernel, once the CPU back end has had them.
Error CodeGenerator::generate_code(Kernel& kernel, const std::string& prefix, const Diagnostics& diagnostics,
                                   CompiledVariant& variant) {
  make_updates_atomic(*kernel.item);
  if (kernel.interface.has_target(detail::for_cpu))
    if (Error error = generate_for_cpu(kernel, prefix, diagnostics, variant)) return error;
  StripDebugInfo(*kernel.module);
#ifdef LAMBENT_HAS_CUDA
  if (kernel.interface.has_target(detail::for_cuda))
    if (TimeTraceScope timer("Lambent PTX"); Error error = ptx_.generate(kernel).moveInto(variant.ptx)) return error;
#endif
  if (!kernel.interface.has_target(detail::for_opencl)) return Error::success();
  TimeTraceScope timer("Lambent OpenCL");
  return opencl::generate(kernel).moveInto(variant.opencl);
}

Error CodeGenerator::generate_for_cpu(Kernel& kernel, const std::string& prefix, const Diagnostics& diagnostics,
                                      CompiledVariant& variant) {
  TimeTraceScope timer("Lambent CPU");
  cpu::Code cpu;
  if (Error error = cpu_.generate(kernel, prefix).moveInto(cpu)) return error;
  dump("the CPU back end", *cpu.module);
  for (auto [isa, name] : enumerate(variant.cpu_functions))
    if (kernel.interface.has_isa(isa)) name = cpu::function_name(kernel, prefix, detail::cpu_isa(isa));
  variant.item_bytes = cpu.item_bytes;
  variant.tiles = cpu.tiles;
  cpu_modules_.push_back(std::move(cpu.module));
  add_notes(cpu.report, diagnostics, kernel.interface.cpu_notes);
  return Error::success();
}

}  // namespace lambent::compiler
