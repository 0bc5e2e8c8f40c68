#include "host/descriptor.hpp"

#include "host/summary.hpp"

#include <lambent/detail/builtins.hpp>
#include <lambent/detail/collapse.hpp>
#include <lambent/detail/listing.hpp>

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/Constants.h>

namespace lambent::compiler {
namespace {

using namespace llvm;
using detail::listing_kind;

// A multiple of every vendor's SIMD width. The runtime lowers it where a device or a kernel needs that.
constexpr unsigned opencl_group_size = 256;

struct NumberedSite {
  std::size_t array;
  const AccessSite* site;
};

std::vector<NumberedSite> sites_of(const Interface& interface) {
  std::vector<NumberedSite> sites;
  for (auto [number, array] : enumerate(interface.arrays))
    for (const AccessSite& site : array.sites) sites.push_back({number, &site});
  return sites;
}

std::int64_t values_used_by(ArrayRef<detail::footprint_step> steps) {
  std::uint64_t used = 0;
  for (const detail::footprint_step& step : steps)
    if (step.operation == detail::footprint_operation::value)
      used |= std::uint64_t(1) << std::min<std::int64_t>(step.first, 63);
  return std::int64_t(used);
}

detail::listing_variant purpose_of(const CompiledVariant& variant) {
  using enum detail::listing_variant;
  if (variant.shape == detail::variant_shape::tiles) return tiles;
  if ((variant.guard & detail::if_loops_collapse) != 0) return collapsed;
  if ((variant.guard & detail::on_sm90) != 0) return sm_90;
  if ((variant.guard & detail::on_sm80) != 0) return sm_80;
  if ((variant.guard & detail::if_updates_can_wait) == 0) return variant.guard != 0 ? disjoint : general;
  return (variant.guard & detail::on_gpu) != 0 ? combining : combining_on_processor;
}

class Emitter {
 public:
  explicit Emitter(Function& entry)
      : module_(*entry.getParent()),
        context_(entry.getContext()),
        name_((entry.getName() + ".descriptor").str()),
        comdat_(entry.hasLocalLinkage() ? nullptr : module_.getOrInsertComdat(name_)) {}

  GlobalVariable& emit(const CompiledKernel& kernel) {
    list_texts(kernel);
    Constant* probe = kernel.probe ? describe(*kernel.probe, null()) : null();
    GlobalVariable* descriptor = describe(kernel, probe);
    descriptor->setName(name_);
    if (comdat_) {
      descriptor->setLinkage(GlobalValue::LinkOnceODRLinkage);
      descriptor->setVisibility(GlobalValue::HiddenVisibility);
    }
    return *descriptor;
  }

 private:
  GlobalVariable* describe(const CompiledKernel& kernel, Constant* probe) {
    const Interface& interface = kernel.interface;
    const AccessPatterns& patterns = interface.patterns;
    return global(record<detail::kernel_descriptor>(
        {u32(detail::descriptor_version),
         u32(interface.dimensions),
         u32((interface.fast_math ? detail::fast_math : 0) | (interface.checks ? detail::checked : 0) |
             (interface.may_conflict ? detail::may_conflict : 0) | (interface.is_optional ? detail::is_optional : 0) |
             (interface.sees_alignment ? detail::sees_alignment : 0)),
         u32(interface.place.line),
         text(interface.place.file),
         kernel_name_,
         table(interface.objects),
         table(interface.arrays),
         table(interface.values),
         table(interface.faults),
         table(interface.nested),
         table(interface.prints),
         interface.groups ? groups(*interface.groups) : null(),
         table(kernel.variants),
         interface.checks ? checks(interface, kernel.instrumented_function) : null(),
         owner(),
         table(sites_of(interface)),
         table(patterns.steps),
         table(patterns.guards),
         table(patterns.sites),
         i64(values_used_by(patterns.steps)),
         findings(),
         kernel.fallback ? describe(*kernel.fallback, probe) : null(),
         record<detail::combining_plan>({table(interface.combined_variables), table(interface.combined_tables)}),
         table(interface.work),
         interface.dry_run ? dry_run(*interface.dry_run, kernel.dry_run_function, probe) : null(),
         kernel.collapse ? collapse(*kernel.collapse) : null(),
         kernel.product ? product(*kernel.product) : null()}));
  }

  Constant* u32(std::uint32_t value) { return ConstantInt::get(Type::getInt32Ty(context_), value); }
  Constant* i64(std::int64_t value) { return ConstantInt::getSigned(Type::getInt64Ty(context_), value); }
  Constant* null() { return ConstantPointerNull::get(PointerType::getUnqual(context_)); }

  template <class Layout>
  Constant* record(ArrayRef<Constant*> fields) {
    Constant* result = ConstantStruct::getAnon(context_, fields);
    if (module_.getDataLayout().getTypeAllocSize(result->getType()) != sizeof(Layout))
      report_fatal_error("Lambent's descriptor.cpp disagrees with detail/descriptor.hpp");
    return result;
  }

  GlobalVariable* global(Constant* contents, bool is_constant = true) {
    auto* variable = new GlobalVariable(module_, contents->getType(), is_constant, GlobalValue::PrivateLinkage,
                                        contents, "lambent.part");
    variable->setComdat(comdat_);
    variable->setSanitizerMetadata([] {
      GlobalValue::SanitizerMetadata unpadded;
      unpadded.NoAddress = true;
      return unpadded;
    }());
    return variable;
  }

  Constant* text(StringRef contents) {
    Constant*& known = texts_[contents];
    return known ? known : known = global(ConstantDataArray::getString(context_, contents));
  }

  template <class Items>
  Constant* table(const Items& items) {
    auto rows = map_to_vector(items, [&](const auto& item) { return row(item); });
    Constant* start =
        rows.empty() ? null() : global(ConstantArray::get(ArrayType::get(rows[0]->getType(), rows.size()), rows));
    return ConstantStruct::getAnon({start, i64(rows.size())});
  }

  Constant* row(const HostObject& object) {
    return record<detail::object_path>({object.global.empty() ? null() : module_.getNamedValue(object.global),
                                        i64(object.parent), i64(object.offset), i64(object.may_dangle)});
  }

  Constant* row(const detail::byte_range& range) {
    return record<detail::byte_range>({i64(range.offset), i64(range.size)});
  }

  Constant* row(const detail::footprint_step& step) {
    return record<detail::footprint_step>(
        {u32(std::uint32_t(step.operation)), u32(step.bits), i64(step.first), i64(step.second)});
  }

  Constant* row(const NumberedSite& numbered) {
    const AccessSite& site = *numbered.site;
    return record<detail::access_site>(
        {text(site.place.file), u32(site.place.line), u32(numbered.array), u32(site.step), u32(site.facts)});
  }

  Constant* row(const detail::access_guard& guard) {
    return record<detail::access_guard>(
        {u32(guard.left), u32(guard.right), u32(std::uint32_t(guard.test)), u32(guard.outer)});
  }

  Constant* row(const PatternSite& site) {
    const detail::access_pattern& facts = site.facts;
    return record<detail::access_pattern>({text(site.place.file), u32(site.place.line), u32(facts.array),
                                           u32(facts.depth), u32(facts.offset), u32(facts.guard), u32(facts.size),
                                           u32(facts.facts), u32(facts.varying_indices)});
  }

  Constant* row(const detail::update_target& target) {
    return record<detail::update_target>(
        {u32(target.array), u32(target.offset), u32(std::uint32_t(target.kind)), u32(target.size)});
  }

  Constant* finder(const std::optional<ArrayFinder>& finder) {
    if (!finder) return null();
    return global(record<detail::array_finder>(
        {module_.getFunction(finder->lister), i64(finder->pointer_offset), i64(finder->points_inside)}));
  }

  Constant* row(const ArrayParameter& array) {
    return record<detail::array_path>({text(array.name), i64(array.object), i64(array.offset), i64(array.extent),
                                       finder(array.finder), i64(array.element_size), i64(array.overwritten_per_item),
                                       table(array.written_ranges), table(array.footprint),
                                       u32(std::uint32_t(array.kind)), access(array), i64(array.mark)});
  }

  Constant* row(const NestedArray& nested) {
    const ArrayParameter& array = nested.array;
    return record<detail::nested_path>({text(array.name), i64(array.object), i64(array.offset), i64(array.extent),
                                        finder(array.finder), i64(array.element_size), i64(nested.pointers),
                                        i64(nested.alignment), u32(std::uint32_t(array.kind)), access(array),
                                        i64(array.mark)});
  }

  Constant* access(const ArrayParameter& array) {
    const bool by_global_row = array.is_distributed && (array.read || array.written);
    return u32((array.read ? detail::access_read : 0) | (array.written ? detail::access_write : 0) |
               (by_global_row ? detail::access_by_global_row : 0) | array.further_access);
  }

  Constant* row(const PrintSite& print) {
    return record<detail::print_site>(
        {text(print.text), print.arguments ? text(*print.arguments) : null(), i64(print.is_error)});
  }

  Constant* groups(const detail::group_needs& needs) {
    return global(record<detail::group_needs>({i64(needs.extent[0]), i64(needs.extent[1]), i64(needs.extent[2]),
                                               i64(needs.local_bytes), i64(needs.exchange_bytes)}));
  }

  Constant* findings() {
    return global(Constant::getNullValue(ArrayType::get(Type::getInt64Ty(context_), detail::findings_kept)),
                  /*is_constant=*/false);
  }

  Constant* row(std::int64_t number) { return i64(number); }

  Constant* collapse(const CollapsePlan& plan) {
    const AccessPatterns& patterns = plan.patterns;
    return global(record<detail::collapse_plan>({table(plan.steps), table(plan.last_indices), table(patterns.steps),
                                                 table(patterns.guards), table(patterns.sites),
                                                 i64(values_used_by(patterns.steps)), findings()}));
  }

  Constant* tile_plan(const gpu::TilePlan& plan) {
    return global(record<detail::gpu_tiles>({u32(std::uint32_t(plan.kind)),
                                             u32(plan.dimensions),
                                             u32(plan.down),
                                             u32(plan.across),
                                             i64(plan.threads),
                                             i64(plan.extents[0]),
                                             i64(plan.extents[1]),
                                             i64(plan.extents[2]),
                                             i64(plan.local_bytes),
                                             i64(plan.shortest_run),
                                             i64(plan.chunk_steps),
                                             table(plan.steps),
                                             i64(plan.row_length),
                                             i64(plan.loop_steps),
                                             i64(plan.run_array),
                                             i64(plan.run_stride),
                                             i64(plan.shortest_row),
                                             i64(plan.index_limit),
                                             i64(plan.first_store),
                                             i64(plan.stored_array),
                                             i64(plan.stored_size)}));
  }

  Constant* row(const detail::affine_steps& number) {
    return record<detail::affine_steps>(
        {i64(number.first), i64(number.line_stride), i64(number.term_stride), i64(number.limit)});
  }

  Constant* product(const ptx::ProductPlan& plan) {
    auto side = [&](const ptx::FactorPlan& factor) {
      return record<detail::factor_plan>({i64(factor.array), i64(factor.runs_along_terms), table(factor.offsets)});
    };
    return global(record<detail::product_plan>({u32(plan.format), u32(plan.is_turned), table(plan.steps),
                                                i64(plan.terms), side(plan.sides[0]), side(plan.sides[1])}));
  }

  Constant* row(const ValueParameter& value) {
    return record<detail::value_path>({text(value.name), i64(value.object), i64(value.offset), i64(value.origin),
                                       finder(value.finder), u32(std::uint32_t(value.kind)), u32(value.size)});
  }

  Constant* row(const FaultSite& fault) {
    return record<detail::fault_site>({text(fault.what), text(fault.place.file), i64(fault.place.line)});
  }

  Constant* row(const detail::checked_site& site) {
    return record<detail::checked_site>({i64(site.unit), u32(site.dimension), u32(site.flags)});
  }

  Constant* declare_cpu_function(const std::string& name, unsigned parameters) {
    auto* type = FunctionType::get(Type::getVoidTy(context_), SmallVector<Type*>(parameters, null()->getType()), false);
    return Function::Create(type, Function::ExternalLinkage, name, module_);
  }

  Constant* owner() {
    auto* handle = cast<GlobalValue>(module_.getOrInsertGlobal("__dso_handle", Type::getInt8Ty(context_)));
    handle->setVisibility(GlobalValue::HiddenVisibility);
    return handle;
  }

  Constant* checks(const Interface& interface, const std::string& instrumented_function) {
    auto sites = map_to_vector(interface.faults,
                               [](const FaultSite& fault) { return fault.check.value_or(detail::checked_site{}); });
    return global(record<detail::check_plan>(
        {table(sites), i64(std::int64_t(interface.checks->items)),
         instrumented_function.empty() ? null() : declare_cpu_function(instrumented_function, 3),
         i64(interface.checks->instrumented_local_bytes)}));
  }

  Constant* dry_run(const DryRunPlan& plan, const std::string& function, Constant* probe) {
    return global(record<detail::dry_run_plan>(
        {function.empty() ? null() : declare_cpu_function(function, 4), u32(plan.array_marks), u32(plan.nested_marks),
         i64(std::int64_t(plan.values)), i64(plan.flags), global(i64(0), /*is_constant=*/false), probe}));
  }

  // The code is stored once, in the form that `lambent show` looks for.
  void list_texts(const CompiledKernel& kernel) {
    using detail::listing_variant;
    std::string bytes;
    auto append = [&](listing_kind kind, listing_variant variant, const std::string& contents) {
      if (contents.empty()) return;
      detail::listing_header header{{}, detail::listing_version, kind, variant, std::uint32_t(contents.size())};
      copy(detail::listing_magic, header.magic);
      bytes.append(reinterpret_cast<const char*>(&header), sizeof header);
      listed_at_[&contents] = bytes.size();
      bytes.append(contents.c_str(), contents.size() + 1);
    };
    auto append_code = [&](listing_variant purpose, const CompiledVariant& variant) {
      append(listing_kind::ptx, purpose, variant.ptx.text);
      append(listing_kind::opencl, purpose, variant.opencl.text);
    };
    append(listing_kind::summary, listing_variant::general, summarize(kernel.interface));
    for (const CompiledVariant& variant : reverse(kernel.variants))
      if (variant.shape != detail::variant_shape::serial_groups &&
          (variant.guard & detail::if_packed_arrays_are_aligned) == 0)
        append_code(purpose_of(variant), variant);
    if (kernel.fallback) append_code(listing_variant::fallback, kernel.fallback->variants.back());
    // Through the name, the descriptor keeps the listing in a program that has only CPU code.
    const std::string& name = kernel.interface.name;
    listed_at_[&name] = bytes.size();
    bytes.append(name.c_str(), name.size() + 1);
    listing_ = global(ConstantDataArray::getString(context_, bytes, /*AddNull=*/false));
    kernel_name_ = listed(name);
  }

  Constant* listed(const std::string& contents) {
    if (contents.empty()) return null();
    if (!listed_at_.contains(&contents)) return text(contents);
    return ConstantExpr::getInBoundsGetElementPtr(Type::getInt8Ty(context_), listing_, i64(listed_at_.at(&contents)));
  }

  Constant* opencl(const opencl::Code& code) {
    Constant* constants = ConstantStruct::getAnon(
        {code.constants.empty() ? null() : global(ConstantDataArray::get(context_, code.constants)),
         i64(code.constants.size())});
    return record<detail::opencl_code>(
        {listed(code.text), constants, u32(code.features), u32(opencl_group_size), u32(code.resident_items)});
  }

  Constant* row(const CompiledVariant& variant) {
    const ptx::Code& ptx = variant.ptx;
    const detail::cpu_tiles& tiles = variant.tiles;
    SmallVector<Constant*> fields{u32(variant.guard),
                                  u32(std::uint32_t(variant.shape)),
                                  u32(variant.added_arrays),
                                  u32(variant.added_values),
                                  i64(variant.private_bytes),
                                  i64(variant.item_bytes),
                                  record<detail::cpu_tiles>({i64(tiles.workspace_bytes), i64(tiles.extents[0]),
                                                             i64(tiles.extents[1]), i64(tiles.extents[2])}),
                                  variant.tile_plan ? tile_plan(*variant.tile_plan) : null(),
                                  record<detail::ptx_code>({listed(ptx.text), u32(ptx.items_per_thread),
                                                            u32(ptx.group_size), i64(ptx.moved_local_bytes)}),
                                  opencl(variant.opencl)};
    for (const std::string& name : variant.cpu_functions)
      fields.push_back(name.empty() ? null() : declare_cpu_function(name, 4));
    fields.push_back(global(null(), /*is_constant=*/false));
    return record<detail::kernel_variant>(fields);
  }

  Module& module_;
  LLVMContext& context_;
  std::string name_;
  Comdat* comdat_;
  StringMap<Constant*> texts_;
  GlobalVariable* listing_ = nullptr;
  Constant* kernel_name_ = nullptr;
  DenseMap<const std::string*, std::size_t> listed_at_;
};

}  // namespace

GlobalVariable& emit_descriptor(Function& entry, const CompiledKernel& kernel) { return Emitter(entry).emit(kernel); }

}  // namespace lambent::compiler
