#include "captures/nesting.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

namespace lambent::compiler {
namespace {

using namespace llvm;
using Pointers = SmallVector<NestedPointer, 1>;

constexpr std::int64_t pointer_bytes = 8;

bool are_alike(const NestedPointer& some, const NestedPointer& other) {
  if (!some.container || !other.container || some.position != other.position) return false;
  return some.container == other.container || (!some.array.has_size && !other.array.has_size &&
                                               some.container->size == word && other.container->size == word);
}

// Adds `pointers` to the cases, or joins them to the case with the same offsets.
void add_case(SmallVectorImpl<Pointers>& cases, const Pointers& pointers) {
  auto same = find_if(cases, [&](const Pointers& other) {
    return std::ranges::equal(pointers, other, {}, &NestedPointer::offset, &NestedPointer::offset);
  });
  if (same == cases.end()) return cases.push_back(pointers);
  for (auto [known, other] : zip(*same, pointers)) {
    if (!are_alike(known, other)) known.container = nullptr;
    append_range(known.targets, other.targets);
    if (known.array.name != other.array.name && !StringRef(known.array.name).contains(" or "))
      known.array.name += " or " + other.array.name;
  }
}

// For each place where the accessed may start, the rewritten pointers that it then covers.
void collect_cases(const Access& access, const AccessedBytes& accessed, const Regions& regions, const Usage& usage,
                   SmallVectorImpl<Pointers>& cases) {
  RegionId id = accessed.at.region;
  Pointers rewritten;
  auto add_pointers = [&](std::optional<RegionId> target) {
    if (!target || !usage.regions[*target].is_used()) return;
    const Region& region = regions[*target];
    const Shape& shape = regions.layout()[region.slot.shape];
    KnownArray array{.name = region.slot.path,
                     .element_size = std::max<std::int64_t>(region.size, 1),
                     .is_nested = true,
                     .has_size = !region.is_unsized && !shape.finder,
                     .slot = {-shape.offset, shape.size - shape.offset}};
    for (std::int64_t position = shape.offset; position < shape.size; position += pointer_bytes)
      if ((shape.pointer_words >> (position - shape.offset) / pointer_bytes & 1) != 0)
        rewritten.push_back({region.slot.offset + position, &shape, position, array, {*target}});
  };
  if (regions[id].kind == Region::Kind::elements) {
    add_pointers(regions.find_hidden_target(access, accessed));
    if (!rewritten.empty()) return add_case(cases, rewritten);
    regions.for_each_address(accessed, [&](const Part& slot) { add_pointers(regions.find_target(id, slot)); });
  }

  auto add_case_at = [&](std::int64_t start) {
    Pointers covered;
    for (const NestedPointer& pointer : rewritten)
      if (Span{pointer.offset, pointer.offset + pointer_bytes}.overlaps({start, start + accessed.size}))
        covered.emplace_back(pointer).offset -= start;
    add_case(cases, covered);
  };
  const Location& at = accessed.at;
  if (rewritten.empty() || at.is_exact()) return add_case_at(at.offset);
  for (std::int64_t start = at.offset; start < at.span.end; start += at.stride)
    if (start >= at.span.begin) add_case_at(start);
}

class Rebaser {
 public:
  Rebaser(Instruction& read, const Kernel& kernel, const ParameterPlan& plan, bool keeps_null, ArrayTags* tags)
      : builder(read.getNextNode()),
        interface_(kernel.interface),
        plan_(plan),
        arena_(kernel.item->getArg(*plan.arena)),
        keeps_null_(keeps_null),
        tags_(tags) {
    builder.SetCurrentDebugLocation(read.getDebugLoc());
  }

  IRBuilder<> builder;

  // The address that `pointer` stands for, in what is read at `source`.
  Value* address_in(Value* source, Align alignment, const NestedPointer& pointer) {
    auto place_of = [&](std::int64_t position) {
      std::int64_t offset = pointer.offset + position - pointer.position;
      return offset == 0 ? source : builder.CreatePtrAdd(source, builder.getInt64(offset));
    };
    auto word_at = [&](std::int64_t position) {
      return builder.CreateAlignedLoad(builder.getInt64Ty(), place_of(position),
                                       commonAlignment(alignment, pointer.offset + position - pointer.position),
                                       "offset");
    };
    Value* offset = word_at(pointer.position);
    if (!tags_ || !pointer.container) return address_of(offset);

    KnownArray array = pointer.array;
    array.has_size &= interface_.checks.has_value();
    for (RegionId target : pointer.targets) array.candidates.push_back(*plan_.regions[target].nested);
    array.mark = interface_.nested[array.candidates[0]].array.mark;
    const Shape& container = *pointer.container;
    Value* first = word_at(container.offset);
    Value* count = builder.getInt64(container.kind == Shape::Kind::reference ? 1 : container.extent);
    if (container.container == detail::array_kind::begin_count) count = word_at(container.extent);
    if (container.container == detail::array_kind::string)
      count = builder.CreateAdd(word_at(container.extent), builder.getInt64(1));
    if (container.container == detail::array_kind::begin_end)
      count = builder.CreateUDiv(builder.CreateSub(word_at(container.extent), first),
                                 builder.getInt64(pointer.array.element_size));
    Value* start = tags_->tag(builder, address_of(first), count, array, place_of(container.offset));
    return pointer.position == container.offset ? start : builder.CreatePtrAdd(start, builder.CreateSub(offset, first));
  }

 private:
  Value* address_of(Value* offset) {
    Value* address = builder.CreatePtrAdd(arena_, offset);
    return keeps_null_
               ? builder.CreateSelect(builder.CreateIsNull(offset), Constant::getNullValue(arena_->getType()), address)
               : address;
  }

  const Interface& interface_;
  const ParameterPlan& plan_;
  Value* arena_;
  bool keeps_null_;
  ArrayTags* tags_;
};

// The dry run must know how to read each container that it finds.
bool is_clear_to_dry_run(const NestedPointer& pointer, const Regions& regions) {
  return pointer.container || none_of(pointer.targets, [&](RegionId id) { return regions.is_found_by_dry_run(id); });
}

void join_marks(const NestedPointer& pointer, const ParameterPlan& plan, Interface& interface) {
  auto mark_of = [&](RegionId id) -> unsigned& { return interface.nested[*plan.regions[id].nested].array.mark; };
  unsigned joined =
      mark_of(*max_element(pointer.targets, [&](RegionId a, RegionId b) { return mark_of(a) < mark_of(b); }));
  for (RegionId target : pointer.targets) {
    unsigned old = std::exchange(mark_of(target), joined);
    for (NestedArray& nested : interface.nested)
      if (old != 0 && nested.array.mark == old) nested.array.mark = joined;
  }
}

}  // namespace

std::vector<NestedRead> find_nested_reads(Function& entry, const PointsTo& points_to, const Usage& usage,
                                          Diagnostics& diagnostics) {
  std::vector<NestedRead> reads;
  for (const Access& access : accesses_of(entry)) {
    if (!access.reads || !access.may_move_address()) continue;
    SmallVector<Pointers, 2> cases;
    for (const AccessedBytes& accessed : points_to.bytes_of(access))
      collect_cases(access, accessed, points_to.regions(), usage, cases);
    if (all_of(cases, [](const Pointers& each) { return each.empty(); })) continue;

    const Pointers& pointers = cases.front();
    bool is_whole = access.size && all_of(pointers, [&](const NestedPointer& each) {
                      return each.offset >= 0 && each.offset + pointer_bytes <= *access.size &&
                             is_clear_to_dry_run(each, points_to.regions());
                    });
    bool is_simple = !access.type || access.type->isIntOrPtrTy();
    if (cases.size() == 1 && is_whole && is_simple && (!access.type || access.size == pointer_bytes))
      reads.push_back({access, pointers});
    else
      diagnostics.report(access.instruction(),
                         "chooses at run time between a container inside an array and one outside",
                         "take a std::span of each first, and choose between those");
  }
  return reads;
}

void rebase_nested_reads(ArrayRef<NestedRead> reads, Kernel& kernel, const ParameterPlan& plan, bool keeps_null,
                         ArrayTags* tags) {
  for (const NestedRead& read : reads)
    for (const NestedPointer& pointer : read.pointers) join_marks(pointer, plan, kernel.interface);
  for (const NestedRead& read : reads) {
    Instruction& instruction = read.access.instruction();
    Rebaser rebaser(instruction, kernel, plan, keeps_null, tags);
    IRBuilder<>& builder = rebaser.builder;
    if (auto* copy = dyn_cast<MemTransferInst>(&instruction)) {
      for (const NestedPointer& pointer : read.pointers) {
        Value* address = rebaser.address_in(copy->getRawSource(), copy->getSourceAlign().valueOrOne(), pointer);
        builder.CreateAlignedStore(address, builder.CreatePtrAdd(copy->getRawDest(), builder.getInt64(pointer.offset)),
                                   commonAlignment(copy->getDestAlign().valueOrOne(), pointer.offset));
      }
      continue;
    }
    Value* address =
        rebaser.address_in(read.access.pointer->get(), getLoadStoreAlignment(&instruction), read.pointers[0]);
    instruction.replaceAllUsesWith(builder.CreateBitOrPointerCast(address, instruction.getType()));
    instruction.eraseFromParent();
  }
}

}  // namespace lambent::compiler
