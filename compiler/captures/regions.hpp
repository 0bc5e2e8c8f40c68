// The memory that a kernel's pointers can point into, as a tree that grows from the body and the globals as far as the
// kernel follows it.
#pragma once

#include "ir/access.hpp"
#include "ir/layout.hpp"

#include <deque>

namespace lambent::compiler {

using RegionId = int;

struct Region {
  enum class Kind {
    object,    // a host object: the body, a global, or the one that a reference or a pointer in those leads to
    elements,  // of a container or an array in a host object or in other elements; offsets are within one element
    stack,     // or local memory
    constant,
    // The kinds that a kernel does not or cannot follow:
    raw,       // the target of a pointer that keeps the host's value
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
  Part slot;          // in the parent
  std::string route;  // the same in each attempt at the analysis

  bool is_behind_pointer = false;
  bool is_hidden = false;   // the parent's type has no pointer there, so only the loads of one tell
  bool is_unsized = false;  // for elements
  bool may_grow = false;    // an object whose type is unknown, or is cast to a larger one
  bool may_dangle = false;  // as in the descriptor
  bool may_stray = false;
  // Not 0 for an object that is taken as untyped elements, since it has too many pointers for parameters.
  std::int64_t table_bytes = 0;

  bool is_host() const { return kind == Kind::object || kind == Kind::elements; }
  bool is_mappable() const { return kind < Kind::raw; }
  std::string name() const { return whole.path.empty() ? "*this" : whole.path; }
};

// What the uses of a region have shown, and its type does not. Without any, a pointer leads to one object.
struct Reading {
  bool is_array = false;
  bool is_untyped = false;

  bool operator==(const Reading&) const = default;
};
using Readings = std::map<std::string, Reading>;  // by route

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
  Regions(Layout& layout, Readings readings) : layout_(layout), readings_(std::move(readings)) {}

  const Layout& layout() const { return layout_; }
  const Region& operator[](RegionId id) const { return regions_[id]; }
  Region& operator[](RegionId id) { return regions_[id]; }
  RegionId count() const { return RegionId(regions_.size()); }

  // The start of the body (an argument), a global or an alloca.
  Location start_of(llvm::Value& root);
  // Where the pointer in `leaf` of a host region points.
  Location target_of(RegionId parent, const Part& leaf);
  // The region behind a slot, if the kernel ever loads it.
  std::optional<RegionId> find_target(RegionId parent, const Part& slot) const;
  // Whether a kernel sees another address there than the host does.
  bool is_slot(RegionId parent, const Part& leaf) const;

  // Whether the type has no pointer where a load finds one, as in a union or behind a void*.
  bool hides_pointer(const AccessedBytes& loaded) const;
  Location hidden_target_of(const AccessedBytes& loaded);
  std::optional<RegionId> find_hidden_target(const Access& access, const AccessedBytes& accessed) const;

  bool is_nested(RegionId id) const;
  // Whether it is nested, and not every element of its parent need hold one.
  bool is_found_by_dry_run(RegionId id) const;

  // `from` moved by `bytes`, then by any multiple of `stride`.
  Location moved(Location from, std::int64_t bytes, std::int64_t stride = 0, bool is_forward = false) const;
  AccessedBytes bytes_at(Location at, std::optional<std::int64_t> size) const;

  // Visits the slots and raw pointers of a host region that `accessed` touches.
  void for_each_address(const AccessedBytes& accessed, llvm::function_ref<void(const Part&)> visit) const;

 private:
  Location add(Region region);
  Region global(llvm::GlobalVariable& variable);
  Location add_target(Region region);
  bool is_too_deep(const Region& region) const;
  void apply_reading(Region& region) const;
  std::pair<RegionId, std::int64_t> hiding_place(const AccessedBytes& loaded) const;

  Layout& layout_;
  Readings readings_;
  std::deque<Region> regions_;
  llvm::DenseMap<const llvm::Value*, Location> roots_;
  std::map<std::pair<RegionId, std::int64_t>, Location> targets_, hidden_targets_;
};

}  // namespace lambent::compiler
