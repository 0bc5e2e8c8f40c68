#include "launch/arena.hpp"

#include "support/arithmetic.hpp"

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
  merge_overlapping(
      pieces_, [](Piece& kept, const Piece& other) { kept.alignment = std::max(kept.alignment, other.alignment); });
  lay_out();
  for (const Piece& piece : pieces_) std::memcpy(&image[piece.offset], piece.range.data(), piece.range.size());
  write_pointers(/*as_offsets=*/true);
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

void Arena::write_pointers(bool as_offsets) {
  for (const NestedArray& array : arguments_.nested) {
    const std::uintptr_t shift =
        as_offsets && array.range.begin != 0 ? offset_of(array.range.begin) - array.range.begin : 0;
    std::byte* slot = &image[offset_of(reinterpret_cast<std::uintptr_t>(array.slot))];
    for (std::int64_t word = 0; word < array.path->pointers; ++word) {
      const std::uintptr_t pointer = load<std::uintptr_t>(array.slot + word * sizeof(void*)) + shift;
      std::memcpy(slot + word * sizeof(void*), &pointer, sizeof pointer);
    }
  }
}

HostRange Arena::written_part() const {
  HostRange all{image.size(), 0};
  arguments_.for_each_written_host_part([&](HostRange part, const char*) {
    const std::size_t offset = offset_of(part.begin);
    all = {std::min(all.begin, offset), std::max(all.end, offset + part.size())};
  });
  return all;
}

void Arena::unpack() {
  write_pointers(/*as_offsets=*/false);
  arguments_.for_each_written_host_part(
      [&](HostRange part, const char*) { std::memcpy(part.data(), &image[offset_of(part.begin)], part.size()); });
}

}  // namespace lambent::detail
