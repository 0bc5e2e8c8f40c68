#include "captures/nesting.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

namespace lambent::compiler {
namespace {

using namespace llvm;
using Pointers = SmallVector<NestedPointer, 1>;

constexpr std::int64_t pointer_bytes = 8;

// Adds `pointers` to the cases, or joins them to the case with the same offsets.
void add_case(SmallVectorImpl<Pointers>& cases, const Pointers& pointers) {
  auto same = find_if(cases, [&](const Pointers& other) {
    return std::ranges::equal(pointers, other, {}, &NestedPointer::offset, &NestedPointer::offset);
  });
  if (same == cases.end()) return cases.push_back(pointers);
  for (auto [known, other] : zip(*same, pointers)) {
    if (known.container != other.container || known.position != other.position) known.container = nullptr;
    if (known.array.name != other.array.name && !StringRef(known.array.name).contains(" or "))
      known.array.name += " or " + other.array.name;
  }
}

// For each place where the accessed may start, the rewritten pointers that it then covers.
void collect_cases(const AccessedBytes& accessed, const Regions& regions, const Usage& usage,
                   SmallVectorImpl<Pointers>& cases) {
  RegionId id = accessed.at.region;
  Pointers rewritten;
  if (regions[id].kind == Region::Kind::elements)
    regions.for_each_address(accessed, [&](const Part& slot) {
      std::optional<RegionId> target = regions.find_target(id, slot);
      if (!target || !usage.regions[*target].is_used()) return;
      const Shape& shape = regions.layout()[slot.shape];
      KnownArray array{
          .name = slot.path, .element_size = std::max<std::int64_t>(regions[*target].size, 1), .is_nested = true};
      for (std::int64_t pointer = 0; pointer < pointers_in(shape); ++pointer) {
        std::int64_t position = shape.offset + pointer_bytes * pointer;
        rewritten.push_back({slot.offset + position, &shape, position, array});
      }
    });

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
  Rebaser(Instruction& read, Value* arena, bool keeps_null, ArrayTags* tags)
      : builder(read.getNextNode()), arena_(arena), keeps_null_(keeps_null), tags_(tags) {
    builder.SetCurrentDebugLocation(read.getDebugLoc());
  }

  IRBuilder<> builder;

  // The address that `pointer` stands for, in what is read at `source`.
  Value* address_in(Value* source, Align alignment, const NestedPointer& pointer) {
    auto word_at = [&](std::int64_t position) {
      std::int64_t offset = pointer.offset + position - pointer.position;
      return builder.CreateAlignedLoad(builder.getInt64Ty(),
                                       offset == 0 ? source : builder.CreatePtrAdd(source, builder.getInt64(offset)),
                                       commonAlignment(alignment, offset), "offset");
    };
    Value* offset = word_at(pointer.position);
    if (!tags_ || !pointer.container || pointer.container->finder) return address_of(offset);

    const Shape& container = *pointer.container;
    Value* first = word_at(container.offset);
    Value* count = builder.getInt64(container.kind == Shape::Kind::reference ? 1 : container.extent);
    if (container.container == detail::array_kind::begin_count) count = word_at(container.extent);
    if (container.container == detail::array_kind::begin_end)
      count = builder.CreateUDiv(builder.CreateSub(word_at(container.extent), first),
                                 builder.getInt64(pointer.array.element_size));
    Value* start = tags_->tag(builder, address_of(first), count, pointer.array);
    return pointer.position == container.offset ? start : builder.CreatePtrAdd(start, builder.CreateSub(offset, first));
  }

 private:
  Value* address_of(Value* offset) {
    Value* address = builder.CreatePtrAdd(arena_, offset);
    return keeps_null_
               ? builder.CreateSelect(builder.CreateIsNull(offset), Constant::getNullValue(arena_->getType()), address)
               : address;
  }

  Value* arena_;
  bool keeps_null_;
  ArrayTags* tags_;
};

}  // namespace

std::vector<NestedRead> find_nested_reads(Function& entry, const PointsTo& points_to, const Usage& usage,
                                          Diagnostics& diagnostics) {
  std::vector<NestedRead> reads;
  for (const Access& access : accesses_of(entry)) {
    if (!access.reads || !access.may_move_address()) continue;
    SmallVector<Pointers, 2> cases;
    for (const AccessedBytes& accessed : points_to.bytes_of(access))
      collect_cases(accessed, points_to.regions(), usage, cases);
    if (all_of(cases, [](const Pointers& each) { return each.empty(); })) continue;

    const Pointers& pointers = cases.front();
    bool is_whole = access.size && all_of(pointers, [&](const NestedPointer& each) {
                      return each.offset >= 0 && each.offset + pointer_bytes <= *access.size;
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

void rebase_nested_reads(ArrayRef<NestedRead> reads, Value* arena, bool keeps_null, ArrayTags* tags) {
  for (const NestedRead& read : reads) {
    Instruction& instruction = read.access.instruction();
    Rebaser rebaser(instruction, arena, keeps_null, tags);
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
