#include "kernel/nesting.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

namespace lambent::compiler {
namespace {

using namespace llvm;
using Offsets = SmallVector<std::int64_t, 2>;

constexpr std::int64_t pointer_bytes = 8;

// For each place where the footprint may start, the rewritten pointers that it then covers.
void collect_cases(const Footprint& footprint, const Regions& regions, const Usage& usage,
                   SmallVectorImpl<Offsets>& cases) {
  RegionId id = footprint.at.region;
  Offsets rewritten;
  if (regions[id].kind == Region::Kind::elements)
    regions.for_each_address(footprint, [&](const Part& slot) {
      std::optional<RegionId> target = regions.find_target(id, slot);
      if (!target || !usage.regions[*target].is_used()) return;
      const Shape& shape = regions.layout()[slot.shape];
      for (std::int64_t pointer = 0; pointer < pointers_in(shape); ++pointer)
        rewritten.push_back(slot.offset + shape.offset + pointer_bytes * pointer);
    });

  auto add_case = [&](std::int64_t start) {
    Offsets covered;
    for (std::int64_t pointer : rewritten)
      if (Span{pointer, pointer + pointer_bytes}.overlaps({start, start + footprint.size}))
        covered.push_back(pointer - start);
    if (!is_contained(cases, covered)) cases.push_back(covered);
  };
  const Location& at = footprint.at;
  if (rewritten.empty() || at.is_exact()) return add_case(at.offset);
  for (std::int64_t start = at.offset; start < at.span.end; start += at.stride)
    if (start >= at.span.begin) add_case(start);
}

Value* rebased(IRBuilder<>& builder, Value* arena, Value* offset, bool keeps_null) {
  Value* address = builder.CreatePtrAdd(arena, offset);
  return keeps_null
             ? builder.CreateSelect(builder.CreateIsNull(offset), Constant::getNullValue(arena->getType()), address)
             : address;
}

}  // namespace

std::vector<NestedRead> find_nested_reads(Function& entry, const PointsTo& points_to, const Usage& usage,
                                          Diagnostics& diagnostics) {
  std::vector<NestedRead> reads;
  for (const Access& access : accesses_of(entry)) {
    if (!access.reads || !access.may_move_address()) continue;
    SmallVector<Offsets, 2> cases;
    for (const Footprint& footprint : points_to.footprints(access))
      collect_cases(footprint, points_to.regions(), usage, cases);
    if (all_of(cases, [](const Offsets& offsets) { return offsets.empty(); })) continue;

    const Offsets& pointers = cases.front();
    bool is_whole =
        access.size && all_of(pointers, [&](std::int64_t at) { return at >= 0 && at + pointer_bytes <= *access.size; });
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

void rebase_nested_reads(ArrayRef<NestedRead> reads, Value* arena, bool keeps_null) {
  for (const NestedRead& read : reads) {
    Instruction& instruction = read.access.instruction();
    IRBuilder<> builder(instruction.getNextNode());
    if (auto* copy = dyn_cast<MemTransferInst>(&instruction)) {
      for (std::int64_t at : read.pointers) {
        auto place = [&](Value* base) { return builder.CreatePtrAdd(base, builder.getInt64(at)); };
        Value* offset = builder.CreateAlignedLoad(builder.getInt64Ty(), place(copy->getRawSource()),
                                                  commonAlignment(copy->getSourceAlign().valueOrOne(), at));
        builder.CreateAlignedStore(rebased(builder, arena, offset, keeps_null), place(copy->getRawDest()),
                                   commonAlignment(copy->getDestAlign().valueOrOne(), at));
      }
      continue;
    }
    Value* offset = builder.CreateAlignedLoad(builder.getInt64Ty(), read.access.pointer->get(),
                                              getLoadStoreAlignment(&instruction), "offset");
    instruction.replaceAllUsesWith(
        builder.CreateBitOrPointerCast(rebased(builder, arena, offset, keeps_null), instruction.getType()));
    instruction.eraseFromParent();
  }
}

}  // namespace lambent::compiler
