// The memory that a kernel's pointers can point into, as a tree that grows from the body and the globals as far as the
// kernel follows it.
#pragma once

#include "ir/layout.hpp"

#include <deque>

namespace lambent::compiler {

using RegionId = int;

struct Region {
  enum class Kind {
    object,    // a host object: the body, a global, or what a reference in one of those refers to
    elements,  // of a container in a host object or in other elements; offsets are within one element
    stack,     // or local memory
    constant,
    // The kinds that a kernel cannot follow:
    raw,       // the target of a raw pointer
    nested,    // the target of a handle in an array's element
    too_deep,  // the end of a chain of references that may never end
    too_many,  // beyond the number that is followed
  };

  Kind kind = Kind::raw;
  Part whole;
  std::int64_t size = 0;
  std::int64_t origin = 0;      // how far into it the reference points
  llvm::Value* root = nullptr;  // the argument, global or alloca that it is
  RegionId parent = -1;
  Part slot;  // in the parent

  bool is_host() const { return kind == Kind::object || kind == Kind::elements; }
  bool is_mappable() const { return kind < Kind::raw; }
  std::string name() const { return whole.path.empty() ? "*this" : whole.path; }
};

// Where a pointer may point: exactly at `offset`, or at any `offset + k * stride` within `span`.
struct Location {
  RegionId region = 0;
  std::int64_t offset = 0;
  std::int64_t stride = 0;
  Span span;

  bool is_exact() const { return stride == 0; }
  auto operator<=>(const Location&) const = default;
};

// The `size` bytes at a location.
struct AccessedBytes {
  Location at;
  std::int64_t size = 0;

  Span bounds() const { return at.is_exact() ? Span{at.offset, at.offset + size} : at.span; }
  bool overlaps(const AccessedBytes& other) const;
  bool overlaps(Span span) const { return overlaps({{at.region, span.begin, 0, {}}, span.size()}); }
  auto operator<=>(const AccessedBytes&) const = default;
};

class Regions {
 public:
  explicit Regions(Layout& layout) : layout_(layout) {}

  const Layout& layout() const { return layout_; }
  const Region& operator[](RegionId id) const { return regions_[id]; }
  RegionId count() const { return RegionId(regions_.size()); }

  // The start of the body (an argument), a global or an alloca.
  Location start_of(llvm::Value& root);
  // Where the pointer in `leaf` of a host region points.
  Location target_of(RegionId parent, const Part& leaf);
  // The region behind a slot, if the kernel ever loads it.
  std::optional<RegionId> find_target(RegionId parent, const Part& slot) const;

  // `from` moved by `bytes`, then by any multiple of `stride`.
  Location moved(Location from, std::int64_t bytes, std::int64_t stride = 0, bool is_forward = false) const;
  AccessedBytes bytes_at(Location at, std::optional<std::int64_t> size) const;

  // Visits the slots and raw pointers of a host region that `accessed` touches.
  void for_each_address(const AccessedBytes& accessed, llvm::function_ref<void(const Part&)> visit) const;

 private:
  Location add(Region region);
  Region global(llvm::GlobalVariable& variable);

  Layout& layout_;
  std::deque<Region> regions_;
  llvm::DenseMap<const llvm::Value*, Location> roots_;
  std::map<std::pair<RegionId, std::int64_t>, Location> targets_;
};

}  // namespace lambent::compiler
