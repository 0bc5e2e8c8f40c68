#include "descriptor.hpp"

#include "cpu/backend.hpp"
#include "summary.hpp"

#include <lambent/detail/builtins.hpp>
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

class Emitter {
 public:
  explicit Emitter(Function& entry)
      : module_(*entry.getParent()),
        context_(entry.getContext()),
        watched_name_(watched_function_name(entry)),
        name_((entry.getName() + ".descriptor").str()),
        comdat_(entry.hasLocalLinkage() ? nullptr : module_.getOrInsertComdat(name_)) {}

  GlobalVariable& emit(const Interface& interface, ArrayRef<CompiledCode> variants) {
    list_texts(interface, variants);
    GlobalVariable* descriptor = global(record<detail::kernel_descriptor>(
        {u32(detail::descriptor_version),
         u32(interface.dimensions),
         u32((interface.fast_math ? detail::fast_math : 0) | (interface.checks ? detail::checked : 0)),
         u32(interface.place.line),
         text(interface.place.file),
         listed(interface.name),
         table(interface.objects),
         table(interface.arrays),
         table(interface.values),
         table(interface.faults),
         table(interface.nested),
         table(interface.prints),
         interface.groups ? groups(*interface.groups) : null(),
         i64(interface.private_bytes),
         code(variants[0], interface),
         variants.size() > 1 ? code(variants[1], interface) : null(),
         interface.checks ? checks(interface) : null(),
         owner(),
         table(sites_of(interface)),
         serial(variants[0].serial_opencl)}));
    descriptor->setName(name_);
    if (comdat_) {
      descriptor->setLinkage(GlobalValue::LinkOnceODRLinkage);
      descriptor->setVisibility(GlobalValue::HiddenVisibility);
    }
    return *descriptor;
  }

 private:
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
                                        i64(object.parent), i64(object.offset)});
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

  Constant* finder_or(const std::optional<ArrayFinder>& finder, std::int64_t number) {
    if (!finder) return i64(number);
    Constant* fields = record<detail::array_finder>(
        {module_.getFunction(finder->lister), i64(finder->pointer_offset), i64(finder->points_inside)});
    return ConstantExpr::getPtrToInt(global(fields), Type::getInt64Ty(context_));
  }

  Constant* row(const ArrayParameter& array) {
    return record<detail::array_path>({text(array.name), i64(array.object), i64(array.offset),
                                       finder_or(array.finder, array.extent), i64(array.element_size),
                                       i64(array.overwritten_per_item), table(array.written_ranges),
                                       table(array.footprint), u32(std::uint32_t(array.kind)), access(array)});
  }

  Constant* row(const NestedArray& nested) {
    const ArrayParameter& array = nested.array;
    return record<detail::nested_path>({text(array.name), i64(array.object), i64(array.offset),
                                        finder_or(array.finder, array.extent), i64(array.element_size),
                                        i64(nested.pointers), i64(nested.alignment), u32(std::uint32_t(array.kind)),
                                        access(array)});
  }

  Constant* access(const ArrayParameter& array) {
    const bool by_global_row = array.is_distributed && (array.read || array.written);
    return u32((array.read ? detail::access_read : 0) | (array.written ? detail::access_write : 0) |
               (by_global_row ? detail::access_by_global_row : 0) |
               array.accumulated_bytes << detail::accumulated_bytes_shift);
  }

  Constant* row(const PrintSite& print) {
    return record<detail::print_site>({text(print.text), print.arguments ? text(*print.arguments) : null()});
  }

  Constant* groups(const detail::group_needs& needs) {
    return global(record<detail::group_needs>({i64(needs.extent[0]), i64(needs.extent[1]), i64(needs.extent[2]),
                                               i64(needs.local_bytes), i64(needs.exchange_bytes)}));
  }

  Constant* row(const ValueParameter& value) {
    return record<detail::value_path>({text(value.name), i64(value.object), i64(value.offset),
                                       finder_or(value.finder, value.origin), u32(std::uint32_t(value.kind)),
                                       u32(value.size)});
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

  Constant* checks(const Interface& interface) {
    auto sites = map_to_vector(interface.faults,
                               [](const FaultSite& fault) { return fault.check.value_or(detail::checked_site{}); });
    return global(record<detail::check_plan>(
        {table(sites), i64(std::int64_t(interface.checks->items)),
         interface.has_target(detail::for_cpu) ? declare_cpu_function(watched_name_, 3) : null(),
         i64(interface.checks->watched_local_bytes)}));
  }

  // The code is stored once, in the form that `lambent show` looks for.
  void list_texts(const Interface& interface, ArrayRef<CompiledCode> variants) {
    std::string bytes;
    auto append = [&](listing_kind kind, const std::string& contents) {
      if (contents.empty()) return;
      detail::listing_header header{{}, detail::listing_version, kind, std::uint32_t(contents.size())};
      copy(detail::listing_magic, header.magic);
      bytes.append(reinterpret_cast<const char*>(&header), sizeof header);
      listed_at_[&contents] = bytes.size();
      bytes.append(contents.c_str(), contents.size() + 1);
    };
    append(listing_kind::summary, summarize(interface));
    for (auto [is_disjoint, variant] : enumerate(variants)) {
      append(is_disjoint ? listing_kind::disjoint_ptx : listing_kind::ptx, variant.ptx.text);
      append(is_disjoint ? listing_kind::disjoint_opencl : listing_kind::opencl, variant.opencl.text);
    }
    // Through the name, the descriptor keeps the listing in a program that has only CPU code.
    listed_at_[&interface.name] = bytes.size();
    bytes.append(interface.name.c_str(), interface.name.size() + 1);
    listing_ = global(ConstantDataArray::getString(context_, bytes, /*AddNull=*/false));
  }

  Constant* listed(const std::string& contents) {
    if (contents.empty()) return null();
    return ConstantExpr::getInBoundsGetElementPtr(Type::getInt8Ty(context_), listing_, i64(listed_at_.at(&contents)));
  }

  Constant* opencl(const opencl::Code& code, Constant* text) {
    Constant* constants = ConstantStruct::getAnon(
        {code.constants.empty() ? null() : global(ConstantDataArray::get(context_, code.constants)),
         i64(code.constants.size())});
    return record<detail::opencl_code>({text, constants, u32(code.features), u32(opencl_group_size)});
  }

  Constant* serial(const opencl::Code& code) {
    if (code.text.empty()) return null();
    return global(record<detail::serial_code>({opencl(code, text(code.text)), i64(code.item_bytes)}));
  }

  Constant* code(const CompiledCode& code, const Interface& interface) {
    SmallVector<Constant*> fields{
        record<detail::ptx_code>({listed(code.ptx.text), u32(code.ptx.items_per_thread), u32(code.ptx.group_size)}),
        opencl(code.opencl, listed(code.opencl.text))};
    for (unsigned isa = 0; isa < detail::isa_count; ++isa)
      fields.push_back(code.cpu_prefix.empty() || !interface.has_isa(isa)
                           ? null()
                           : declare_cpu_function(cpu::function_name(code.cpu_prefix, detail::cpu_isa(isa)), 4));
    fields.push_back(i64(code.cpu_item_bytes));
    fields.push_back(global(null(), /*is_constant=*/false));
    return global(record<detail::kernel_code>(fields));
  }

  Module& module_;
  LLVMContext& context_;
  std::string watched_name_;
  std::string name_;
  Comdat* comdat_;
  StringMap<Constant*> texts_;
  GlobalVariable* listing_ = nullptr;
  DenseMap<const std::string*, std::size_t> listed_at_;
};

}  // namespace

std::string watched_function_name(const Function& entry) { return (entry.getName() + ".watched").str(); }

GlobalVariable& emit_descriptor(Function& entry, const Interface& interface, ArrayRef<CompiledCode> variants) {
  return Emitter(entry).emit(interface, variants);
}

}  // namespace lambent::compiler
