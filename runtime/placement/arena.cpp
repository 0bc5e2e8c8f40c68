#include "placement/arena.hpp"

#include "binding/related_arrays.hpp"
#include "support/arithmetic.hpp"
#include "transfer/store_changes.hpp"

#include <bit>

namespace lambent::detail {
namespace {

// The arrays that a kernel takes as parameters keep as much of their host alignment as they do outside an arena.
constexpr std::size_t outer_alignment = 256;

// Code may rely on more than the elements' type says, as Eigen does on its allocator's 16 bytes.
std::size_t alignment_of(const NestedArray& array) {
  const std::size_t actual = std::size_t{1} << std::countr_zero(array.range.begin | outer_alignment);
  return std::max<std::size_t>(actual, array.path->alignment);
}

}  // namespace

Arena::Arena(const Arguments& arguments) : arguments_(arguments) {
  for (const BoundArray& array : arguments.arrays) {
    if (array.buffer == nullptr && array.used()) pieces_.push_back({array.range, outer_alignment});
  }
  for (const NestedArray& array : arguments.nested) {
    if (!array.range.empty()) pieces_.push_back({array.range, alignment_of(array)});
  }
  const auto merge = [&] {
    merge_overlapping(
        pieces_, [](Piece& kept, const Piece& other) { kept.alignment = std::max(kept.alignment, other.alignment); });
  };
  merge();
  const std::vector<Piece> copied = pieces_;
  for (const HostRange span : spans_of_related_arrays(arguments)) pieces_.push_back({span, 1});
  if (pieces_.size() != copied.size()) merge();
  lay_out();
  for (const Piece& piece : copied)
    std::memcpy(&image[offset_of(piece.range.begin)], piece.range.data(), piece.range.size());
  write_pointers();

  arguments.for_each_written_host_part([&](HostRange part, const char*) { written_.push_back({part, 1}); });
  merge_overlapping(written_);
  for (Piece& piece : written_) piece.offset = offset_of(piece.range.begin);
}

void Arena::lay_out() {
  std::size_t size = outer_alignment;
  for (Piece& piece : pieces_) {
    piece.offset = size + (piece.range.begin - size) % piece.alignment;
    size = piece.offset + piece.range.size();
  }
  image.resize(round_up(size, outer_alignment));
}

std::size_t Arena::offset_of(std::uintptr_t host_address) const {
  const auto after =
      std::upper_bound(pieces_.begin(), pieces_.end(), host_address,
                       [](std::uintptr_t address, const Piece& piece) { return address < piece.range.begin; });
  // An empty array need not lie in any piece.
  if (after == pieces_.begin() || host_address > after[-1].range.end) return outer_alignment;
  return after[-1].offset + (host_address - after[-1].range.begin);
}

void Arena::write_pointers() {
  for (const NestedArray& array : arguments_.nested) {
    const std::uintptr_t shift = array.range.begin != 0 ? offset_of(array.range.begin) - array.range.begin : 0;
    std::byte* slot = &image[offset_of(reinterpret_cast<std::uintptr_t>(array.slot))];
    for (std::int64_t word = 0; word < array.path->pointers; ++word) {
      const std::uintptr_t pointer = load<std::uintptr_t>(array.slot + word * sizeof(void*)) + shift;
      std::memcpy(slot + word * sizeof(void*), &pointer, sizeof pointer);
    }
  }
}

HostRange Arena::written_part() const {
  if (written_.empty()) return {};
  return {written_.front().offset, written_.back().offset + written_.back().range.size()};
}

// The pointers in the image do not change, so the host's stay as they are.
void Arena::deliver(HostRange part, const std::byte* arrived) const {
  const auto start = reinterpret_cast<std::uintptr_t>(image.data());
  const HostRange offsets{part.begin - start, part.end - start};
  const auto offsets_of = [](const Piece& piece) { return HostRange{piece.offset, piece.offset + piece.range.size()}; };
  for (auto piece = std::ranges::partition_point(
           written_, [&](const Piece& each) { return offsets_of(each).end <= offsets.begin; });
       piece != written_.end() && piece->offset < offsets.end; ++piece) {
    const HostRange common = offsets_of(*piece).intersection(offsets);
    const std::uintptr_t first = piece->range.begin + (common.begin - piece->offset);
    store_changes({first, first + common.size()}, &image[common.begin], arrived + (common.begin - offsets.begin),
                  /*in_words=*/false);
  }
}

}  // namespace lambent::detail
