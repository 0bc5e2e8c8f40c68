#include "captures/parameters.hpp"

#include <lambent/detail/entry.hpp>

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/bit.h>

namespace lambent::compiler {
namespace {

using namespace llvm;
using detail::array_kind;

class ParameterPlanner {
 public:
  ParameterPlanner(const Regions& regions, const Usage& usage, LLVMContext& context)
      : regions_(regions), layout_(regions.layout()), usage_(usage), context_(context), objects_(regions.count(), -1) {
    plan_.regions.resize(regions.count());
  }

  ParameterPlan plan(const Interface& launch, const PointsTo& points_to) {
    plan_.interface = launch;
    for (RegionId id = 0; id < regions_.count(); ++id) {
      if (regions_[id].table_bytes != 0)
        add_table(id);
      else if (regions_[id].kind == Region::Kind::elements && !is_nested(id))
        add_elements(id);
      if (regions_[id].kind == Region::Kind::stack && regions_[id].parent >= 0) add_local_array(id);
      if (regions_[id].kind != Region::Kind::object) continue;
      add_object(id);
      if (!usage_.regions[id].device_copy.empty()) add_device_copy(id);
      for (Span span : usage_.regions[id].private_copy) add_private_copy(id, span);
    }
    for (RegionId id = 0; id < regions_.count(); ++id)
      if (is_nested(id) && usage_.regions[id].is_used()) add_nested(id);
    for (RegionId id : make_second_range(points_to.null_tests)) add_null_test(id);
    if (!launch.checks) return std::move(plan_);
    for (RegionId id = 0; id < regions_.count(); ++id)
      if (plan_.regions[id].local_offset || (regions_[id].kind == Region::Kind::elements && !is_nested(id) &&
                                             !regions_[id].is_unsized && regions_[id].table_bytes == 0))
        add_size(id);
    return std::move(plan_);
  }

 private:
  bool is_nested(RegionId id) const { return regions_.is_nested(id); }
  DryRunPlan& dry_run() {
    return plan_.interface.dry_run ? *plan_.interface.dry_run : plan_.interface.dry_run.emplace();
  }

  // The runtime counts from where the reference points, which need not be the region's start.
  std::int64_t host_offset(RegionId id, std::int64_t offset) const { return offset - regions_[id].origin; }

  Type* number_type(ShapeId id) const {
    const Shape& shape = layout_[id];
    if (shape.kind == Shape::Kind::array) return number_type(shape.target);
    if (shape.members.size() == 1 && layout_[shape.members[0].shape].size == shape.size)
      return number_type(shape.members[0].shape);
    if (shape.kind == Shape::Kind::floating)
      return shape.size == 4 ? Type::getFloatTy(context_) : Type::getDoubleTy(context_);
    return shape.kind == Shape::Kind::integer ? Type::getIntNTy(context_, 8 * shape.size) : nullptr;
  }

  void add_object(RegionId id) {
    const Region& region = regions_[id];
    HostObject object;
    if (region.parent >= 0) object = {"", objects_[region.parent], host_offset(region.parent, region.slot.offset)};
    if (isa_and_nonnull<GlobalVariable>(region.root)) object.global = region.root->getName();
    object.may_dangle = region.may_dangle;
    objects_[id] = std::int64_t(plan_.interface.objects.size());
    plan_.interface.objects.push_back(std::move(object));
  }

  ArrayParameter describe_array(RegionId id, const Part& part) const {
    ArrayParameter array;
    array.name = part.path.empty() ? "*this" : part.path;
    array.type = layout_[part.named].type;
    array.read = usage_.regions[id].read;
    array.written = usage_.regions[id].written;
    array.further_access =
        usage_.regions[id].comparisons | (usage_.regions[id].copies_addresses ? detail::access_copies_addresses : 0);
    return array;
  }

  ArrayParameter& add_array(RegionId id, ArrayParameter array) {
    const Region& region = regions_[id];
    if (usage_.regions[id].is_used()) {
      // These two say their sizes through code that trusts them.
      bool may_dangle = region.may_dangle && array.kind != array_kind::buffer && array.kind != array_kind::listed;
      array.further_access |=
          (may_dangle ? detail::access_may_dangle : 0) | (region.may_stray ? detail::access_may_stray : 0);
      if (region.is_unsized || may_dangle || region.may_stray) array.mark = dry_run().array_marks++;
    }
    plan_.regions[id].array = plan_.interface.arrays.size();
    return plan_.interface.arrays.emplace_back(std::move(array));
  }

  // A reference in an element counts as a container of one.
  ArrayParameter describe_elements(RegionId id) const {
    const Region& region = regions_[id];
    const Shape& container = layout_[region.slot.shape];
    bool is_reference = container.kind == Shape::Kind::reference;
    std::int64_t slot = host_offset(region.parent, region.slot.offset);
    ArrayParameter array = describe_array(id, region.slot);
    array.element = number_type(region.whole.shape);
    array.kind = region.is_unsized ? array_kind::pointer : is_reference ? array_kind::begin_fixed : container.container;
    array.object = objects_[region.parent];
    array.offset = slot + (is_reference ? 0 : container.offset);
    array.extent = is_reference ? 1 : container.extent + (array.kind == array_kind::begin_fixed ? 0 : slot);
    array.element_size = region.size;
    array.finder = container.finder;
    array.is_distributed = container.is_distributed;
    if (container.is_on_heap) array.further_access |= detail::access_is_on_heap;
    return array;
  }

  void add_elements(RegionId id) {
    objects_[id] = std::int64_t(plan_.interface.arrays.size());
    add_array(id, describe_elements(id));
  }

  void add_table(RegionId id) {
    add_object(id);
    ArrayParameter array = describe_array(id, regions_[id].whole);
    array.object = std::exchange(objects_[id], std::int64_t(plan_.interface.arrays.size()));
    array.extent = regions_[id].table_bytes;
    add_array(id, std::move(array));
  }

  void add_null_test(RegionId id) {
    const Region& region = regions_[id];
    if (plan_.regions[id].is_set) return;
    plan_.regions[id].is_set =
        add_value(region.parent, region.slot.path + ".is_set", "", region.slot.offset, Type::getInt32Ty(context_));
    plan_.interface.values.back().kind = detail::value_kind::is_set;
  }

  // These come after all other arrays, so the arena is the last, and the numbers of nested parents are final.
  void add_nested(RegionId id) {
    Interface& interface = plan_.interface;
    if (!plan_.arena) {
      plan_.arena = interface.arrays.size();
      interface.arrays.emplace_back().name = "nested";
      interface.arrays.back().kind = array_kind::arena;
    }
    objects_[id] = std::int64_t(interface.arrays.size() + interface.nested.size());
    const Shape& slot = layout_[regions_[id].slot.shape];
    // Bytes of unknown type may hold any number.
    std::int64_t alignment = std::max<std::int64_t>(layout_[slot.target].alignment, regions_[id].is_unsized ? 16 : 1);
    plan_.regions[id].nested = interface.nested.size();
    ArrayParameter& array =
        interface.nested.emplace_back(NestedArray{describe_elements(id), slot.pointer_words, alignment}).array;
    if (regions_.is_found_by_dry_run(id)) {
      array.further_access |= detail::access_is_found_by_dry_run;
      array.mark = dry_run().nested_marks++;
    }
    interface.arrays.back().read |= array.read;
    interface.arrays.back().written |= array.written;
  }

  void add_local_array(RegionId id) {
    const Region& region = regions_[id];
    plan_.regions[id].local_offset =
        add_value(region.parent, region.name() + ".offset", "", region.slot.offset, Type::getInt32Ty(context_));
    plan_.interface.values.back().kind = detail::value_kind::local_offset;
  }

  void add_device_copy(RegionId id) {
    const RegionUsage& usage = usage_.regions[id];
    Part part = layout_.part_around(regions_[id].whole, usage.device_copy);
    ArrayParameter& array = add_array(id, describe_array(id, part));
    array.element = number_type(part.shape);
    array.object = objects_[id];
    array.offset = host_offset(id, usage.device_copy.begin);
    array.extent = usage.device_copy.size();

    std::vector<Span> writes;
    writes.reserve(usage.writes.size());
    for (const AccessedBytes& write : usage.writes) writes.push_back(write.bounds());
    for (Span span : merged(std::move(writes))) {
      auto add_range = [&](std::int64_t end) {
        if (end > span.begin) array.written_ranges.push_back({span.begin - usage.device_copy.begin, end - span.begin});
      };
      layout_.for_each_leaf(regions_[id].whole, span, Layout::Leaves::addresses, [&](const Part& leaf) {
        if (!regions_.is_slot(id, leaf)) return;
        add_range(leaf.offset);
        span.begin = layout_.span_of(leaf).end;
      });
      add_range(span.end);
    }
  }

  unsigned add_value(RegionId id, std::string name, std::string type, std::int64_t offset, Type* number) {
    ValueParameter& value = plan_.interface.values.emplace_back();
    value.name = name.empty() ? "*this" : std::move(name);
    value.type = std::move(type);
    value.object = objects_[id];
    value.offset = host_offset(id, offset);
    value.size = number->getPrimitiveSizeInBits() / 8;
    plan_.value_types.push_back(number);
    return plan_.value_types.size() - 1;
  }

  // Unions, bit-fields, raw pointers and padding travel as aligned integers.
  void add_bytes(RegionId id, Span span) {
    for (std::int64_t at = span.begin, size = 0; at < span.end; at += size) {
      size = std::int64_t(std::min(MinAlign(at, word), bit_floor(std::uint64_t(span.end - at))));
      Part part = layout_.part_around(regions_[id].whole, {at, at + size});
      unsigned value = add_value(id, part.path, layout_[part.named].type, at, Type::getIntNTy(context_, 8 * size));
      plan_.regions[id].private_copy.push_back({at, std::nullopt, value});
    }
  }

  static bool is_address_word(const Shape& slot, std::int64_t from_pointer) {
    return from_pointer >= 0 && (slot.pointer_words >> from_pointer / word & 1) != 0;
  }

  // The parameter for the word at `at`, which says how large a container is. None for other words.
  std::optional<unsigned> add_size_word(RegionId id, const Part& slot, std::int64_t at) {
    const Shape& shape = layout_[slot.shape];
    std::int64_t pointer = slot.offset + shape.offset;
    bool is_buffer = shape.container == array_kind::buffer;
    if (is_buffer && at - slot.offset == offsetof(detail::buffer_handle, offset)) return std::nullopt;
    auto [known, is_new] = size_words_.try_emplace({id, at});
    if (!is_new) return known->second;

    bool is_end = is_address_word(shape, at - pointer);
    StringRef part = is_end && at != slot.offset + shape.extent                ? ".reserved"
                     : is_end || is_buffer || shape.kind == Shape::Kind::local ? ".bytes"
                                                                               : ".size";
    known->second = add_value(id, slot.path + part.str(), "", at, Type::getInt64Ty(context_));
    if (is_end) {
      plan_.interface.values.back().kind = detail::value_kind::distance;
      plan_.interface.values.back().origin = host_offset(id, pointer);
    }
    return known->second;
  }

  unsigned add_listed_value(RegionId id, const Part& slot, StringRef suffix, detail::value_kind kind) {
    unsigned number = add_value(id, slot.path + suffix.str(), "", slot.offset, Type::getInt64Ty(context_));
    plan_.interface.values.back().kind = kind;
    plan_.interface.values.back().finder = layout_[slot.shape].finder;
    return number;
  }

  void add_size(RegionId id) {
    const Region& region = regions_[id];
    const Shape& shape = layout_[region.slot.shape];
    if (shape.finder) {
      plan_.regions[id].size = add_listed_value(region.parent, region.slot, ".bytes", detail::value_kind::listed_bytes);
      return;
    }
    if (shape.container == array_kind::begin_fixed) return;
    std::int64_t at = shape.kind == Shape::Kind::local        ? offsetof(detail::local_handle, bytes)
                      : shape.container == array_kind::buffer ? offsetof(detail::buffer_handle, bytes)
                                                              : shape.extent;
    plan_.regions[id].size = add_size_word(region.parent, region.slot, region.slot.offset + at);
  }

  void add_slot(RegionId id, const Part& slot, Span wanted) {
    const Shape& shape = layout_[slot.shape];
    std::optional<RegionId> target = regions_.find_target(id, slot);
    if (target && shape.finder && shape.finder->points_inside)
      return plan_.regions[id].private_copy.push_back(
          {slot.offset, target, add_listed_value(id, slot, ".position", detail::value_kind::listed_position)});
    std::int64_t pointer = slot.offset + (shape.kind == Shape::Kind::container ? shape.offset : 0);
    for (std::int64_t at = slot.offset; at < slot.offset + shape.size; at += word) {
      if (!wanted.overlaps({at, at + word})) continue;
      plan_.regions[id].private_copy.push_back({at, is_address_word(shape, at - pointer) ? target : std::nullopt,
                                                at == pointer ? std::nullopt : add_size_word(id, slot, at)});
    }
  }

  void add_private_copy(RegionId id, Span span) {
    std::int64_t done = span.begin;
    layout_.for_each_leaf(regions_[id].whole, span, Layout::Leaves::all, [&](const Part& leaf) {
      Span bytes = layout_.span_of(leaf);
      bool is_slot = regions_.is_slot(id, leaf);
      Type* number = number_type(leaf.shape);
      if (!is_slot && (!number || !Span{done, span.end}.contains(bytes))) return;
      add_bytes(id, {done, bytes.begin});
      done = bytes.end;
      if (is_slot) return add_slot(id, leaf, span);
      plan_.regions[id].private_copy.push_back(
          {leaf.offset, std::nullopt, add_value(id, leaf.path, layout_[leaf.shape].type, leaf.offset, number)});
    });
    add_bytes(id, {done, span.end});
  }

  const Regions& regions_;
  const Layout& layout_;
  const Usage& usage_;
  LLVMContext& context_;
  std::vector<std::int64_t> objects_;  // each region's number as a parent: among the objects, or among the arrays
  std::map<std::pair<RegionId, std::int64_t>, unsigned> size_words_;
  ParameterPlan plan_;
};

// `numbers` has the new number of each array, or -1.
void prune_nested(Interface& interface, std::vector<std::int64_t> numbers) {
  bool has_arena = !interface.arrays.empty() && interface.arrays.back().kind == array_kind::arena;
  for (NestedArray& nested : std::exchange(interface.nested, {})) {
    nested.array.object = has_arena ? numbers[nested.array.object] : -1;
    numbers.push_back(nested.array.object < 0 ? -1 : std::int64_t(interface.arrays.size() + interface.nested.size()));
    if (nested.array.object >= 0) interface.nested.push_back(std::move(nested));
  }
}

// A launch follows every listed reference, so those that lead to nothing live must go.
void prune_objects(Interface& interface) {
  std::vector<bool> is_live(interface.objects.size());
  is_live[0] = true;
  for (const ArrayParameter& array : interface.arrays) is_live[array.object] = true;
  for (const ValueParameter& value : interface.values) is_live[value.object] = true;
  for (std::size_t object = is_live.size(); object-- > 0;)
    if (std::int64_t parent = interface.objects[object].parent; is_live[object] && parent >= 0) is_live[parent] = true;

  std::vector<std::int64_t> renumbered(is_live.size());
  std::vector<HostObject> kept;
  for (auto [old_number, object] : enumerate(interface.objects)) {
    if (!is_live[old_number]) continue;
    if (object.parent >= 0) object.parent = renumbered[object.parent];
    renumbered[old_number] = std::int64_t(kept.size());
    kept.push_back(object);
  }
  interface.objects = std::move(kept);
  for (ArrayParameter& array : interface.arrays) array.object = renumbered[array.object];
  for (ValueParameter& value : interface.values) value.object = renumbered[value.object];
}

void keep_arguments(Kernel& kernel, ArrayRef<unsigned> kept) {
  Function* old = change_signature(
      kernel, map_to_vector(kept, [&](unsigned each) { return kernel.item->getArg(each)->getType(); }));
  for (auto [number, to] : zip(kept, kernel.item->args())) {
    AttrBuilder attributes(to.getContext(), old->getAttributes().getParamAttrs(number));
    to.addAttrs(attributes);
    to.takeName(old->getArg(number));
    old->getArg(number)->replaceAllUsesWith(&to);
  }
  old->eraseFromParent();
}

}  // namespace

ParameterPlan plan_parameters(const PointsTo& points_to, const Usage& usage, const Interface& launch,
                              LLVMContext& context) {
  return ParameterPlanner(points_to.regions(), usage, context).plan(launch, points_to);
}

Function* change_signature(Kernel& kernel, ArrayRef<Type*> parameters) {
  Function* old = kernel.item;
  old->setName("old");
  kernel.item = Function::Create(FunctionType::get(old->getReturnType(), parameters, false), Function::ExternalLinkage,
                                 "item", *kernel.module);
  kernel.item->setDoesNotThrow();
  kernel.item->splice(kernel.item->begin(), old);
  return old;
}

void prune_parameters(KernelForms& forms) {
  Kernel& kernel = forms.general;
  std::optional<Kernel>& dry_run = forms.dry_run;
  Interface& interface = kernel.interface;
  SmallVector<unsigned> kept;
  unsigned next = 0;
  auto keep_next = [&](bool always = false) {
    bool is_used = !kernel.item->getArg(next)->use_empty() || (dry_run && !dry_run->item->getArg(next)->use_empty());
    if (always || is_used) kept.push_back(next);
    ++next;
    return is_used;
  };
  auto prune = [&](auto& parameters) {
    std::vector<std::int64_t> numbers;
    for (auto& parameter : std::exchange(parameters, {})) {
      numbers.push_back(keep_next() ? std::int64_t(parameters.size()) : -1);
      if (numbers.back() >= 0) parameters.push_back(std::move(parameter));
    }
    return numbers;
  };
  prune_nested(interface, prune(interface.arrays));
  prune(interface.values);
  if (!interface.checks && interface.has_record() && !keep_next()) interface.faults = {}, interface.prints = {};
  while (next < kernel.item->arg_size()) keep_next(/*always=*/true);
  prune_objects(interface);
  if (none_of(interface.arrays, std::mem_fn(&ArrayParameter::mark)) &&
      none_of(interface.nested, [](const NestedArray& each) { return each.array.mark != 0; })) {
    interface.dry_run.reset();
    dry_run.reset();
  }

  keep_arguments(kernel, kept);
  auto follow = [&](Kernel& other) {
    keep_arguments(other, kept);
    other.interface = interface;
  };
  if (dry_run) follow(*dry_run);
  // A part may still compute what the whole has found to be of no use.
  auto needs_more = [&](const Kernel& part) {
    return any_of(part.item->args(),
                  [&](const Argument& each) { return !each.use_empty() && !is_contained(kept, each.getArgNo()); });
  };
  if (any_of(forms.product_parts, needs_more)) forms.product_parts.clear();
  for_each(forms.product_parts, follow);
}

}  // namespace lambent::compiler
