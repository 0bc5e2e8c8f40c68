#include "code_generator.hpp"

#include "dump.hpp"
#include "kernel/target.hpp"
#include "kernel/updates/combining.hpp"
#include "kernel/updates/operation.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/Support/TimeProfiler.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

void keep_lowest_instruction_set(Interface& interface) {
  bool has_lower = false;
  for (unsigned isa = 0; isa < detail::isa_count; ++isa)
    if (interface.has_isa(isa) && std::exchange(has_lower, true))
      interface.file_targets |= detail::without_baseline << isa;
}

// The runtime binds the arguments by the kernel's own descriptor, and needs this one only to pass them on.
Interface for_passing_arguments(const Interface& whole) {
  Interface interface;
  interface.place = whole.place;
  interface.fast_math = whole.fast_math;
  interface.arrays.resize(whole.arrays.size());
  for (const ValueParameter& value : whole.values)
    interface.values.push_back({.name = "", .type = "", .size = value.size});
  interface.groups = whole.groups;
  interface.private_bytes = whole.private_bytes;
  return interface;
}

}  // namespace

Expected<CompiledKernel> CodeGenerator::generate(Kernel& kernel, Variants& variants, const std::string& prefix,
                                                 Effort effort, const Diagnostics& diagnostics) {
  if (Error error = verify(*kernel.module)) return error;
  CompiledKernel compiled;
  Interface& interface = kernel.interface;
  if (effort == Effort::least) {
    keep_lowest_instruction_set(interface);
    variants.disjoint.reset();
  } else if (!interface.combined_variables.empty() || !interface.combined_tables.empty()) {
    if (Error error = generate_combining(kernel, prefix + ".combining", diagnostics, compiled)) return error;
  }
  if (Error error = generate_variant(kernel, prefix, diagnostics, compiled.code)) return error;
  if (interface.groups && interface.has_target(detail::for_opencl))
    if (TimeTraceScope timer("Lambent OpenCL");
        Error error = opencl::generate(kernel, opencl::Form::serial).moveInto(compiled.serial_opencl))
      return error;
  if (variants.disjoint)
    if (Error error =
            generate_variant(*variants.disjoint, prefix + ".disjoint", diagnostics, compiled.disjoint.emplace()))
      return error;
  if (variants.watched) {
    make_updates_atomic(*variants.watched->item);
    compiled.watched_function = prefix + ".watched";
    if (Error error = cpu_.generate_watched(std::move(*variants.watched), compiled.watched_function, *interface.checks)
                          .moveInto(cpu_modules_.emplace_back()))
      return error;
  }

  auto place_of = [&](unsigned tag) { return diagnostics.user_place(diagnostics.line_tags.location(tag)); };
  for (ArrayParameter& array : interface.arrays)
    for (AccessSite& site : array.sites) site.place = place_of(site.line_tag);
  for (PatternSite& site : interface.patterns.sites) site.place = place_of(site.line_tag);
  // They describe the code that usually runs.
  if (compiled.combining) interface.cpu_notes = std::move(compiled.interface.cpu_notes);
  compiled.interface = std::move(interface);
  return compiled;
}

Error CodeGenerator::generate_combining(const Kernel& kernel, const std::string& prefix, const Diagnostics& diagnostics,
                                        CompiledKernel& compiled) {
  TimeTraceScope timer("Lambent combining");
  compiled.combining.emplace();
  if (kernel.interface.has_target(detail::for_cpu)) {
    Kernel in_threads = combine_in_threads(kernel, passes_);
    dump("combining in threads", *in_threads.module);
    if (Error error = generate_for_cpu(in_threads, prefix, diagnostics, *compiled.combining)) return error;
    compiled.interface.cpu_notes = std::move(in_threads.interface.cpu_notes);
  }
  for (Groups groups : {Groups::on_gpu, Groups::on_processor}) {
    Kernel in_groups = combine_in_groups(kernel, groups, passes_);
    dump("combining in groups", *in_groups.module);
    in_groups.interface.file_targets &= groups == Groups::on_gpu ? ~detail::for_cpu : detail::for_opencl;
    auto& result = groups == Groups::on_gpu ? compiled.combining_on_gpu : compiled.combining_on_processor;
    result = std::make_unique<CompiledKernel>();
    result->interface = for_passing_arguments(in_groups.interface);
    if (Error error = verify(*in_groups.module)) return error;
    if (Error error = generate_variant(in_groups, prefix, diagnostics, result->code)) return error;
  }
  return Error::success();
}

// Takes the line tags out of the kernel, once the CPU back end has had them.
Error CodeGenerator::generate_variant(Kernel& kernel, const std::string& prefix, const Diagnostics& diagnostics,
                                      CompiledCode& code) {
  make_updates_atomic(*kernel.item);
  if (kernel.interface.has_target(detail::for_cpu))
    if (Error error = generate_for_cpu(kernel, prefix, diagnostics, code)) return error;
  StripDebugInfo(*kernel.module);
#ifdef LAMBENT_HAS_CUDA
  if (kernel.interface.has_target(detail::for_cuda))
    if (TimeTraceScope timer("Lambent PTX"); Error error = ptx_.generate(kernel).moveInto(code.ptx)) return error;
#endif
  if (!kernel.interface.has_target(detail::for_opencl)) return Error::success();
  TimeTraceScope timer("Lambent OpenCL");
  return opencl::generate(kernel).moveInto(code.opencl);
}

Error CodeGenerator::generate_for_cpu(Kernel& kernel, const std::string& prefix, const Diagnostics& diagnostics,
                                      CompiledCode& code) {
  TimeTraceScope timer("Lambent CPU");
  cpu::Code cpu;
  if (Error error = cpu_.generate(kernel, prefix).moveInto(cpu)) return error;
  dump("the CPU back end", *cpu.module);
  for (auto [isa, name] : enumerate(code.cpu_functions))
    if (kernel.interface.has_isa(isa)) name = cpu::function_name(prefix, detail::cpu_isa(isa));
  code.cpu_item_bytes = cpu.item_bytes;
  cpu_modules_.push_back(std::move(cpu.module));
  for (const cpu::Remark& remark : cpu.report) {
    CodeNote note{remark.text, diagnostics.user_place(diagnostics.line_tags.location(remark.line_tag))};
    if (!is_contained(kernel.interface.cpu_notes, note)) kernel.interface.cpu_notes.push_back(std::move(note));
  }
  return Error::success();
}

}  // namespace lambent::compiler
