// Follows an extracted kernel's pointers into what it has captured, and turns all that it uses there into parameters.
#pragma once

#include "captures/flatten.hpp"
#include "captures/pointer_uses.hpp"

namespace lambent::compiler {

class Captures {
 public:
  Captures(Kernel& kernel, Layout& layout, const Diagnostics& diagnostics)
      : points_to(follow_pointers(*kernel.item, layout, diagnostics)), kernel_(kernel) {}

  PointsTo points_to;
  // Filled in by `flatten` for a kernel with checks or a dry run.
  ArrayTags tags;

  // Reports the uses that no parameter could serve.
  void find_uses(Diagnostics& diagnostics);
  // Only after that, and if there were no errors.
  void flatten(Diagnostics& diagnostics);
  // What the user calls some bytes of an array parameter.
  std::string name_of(unsigned array, std::optional<Span> bytes) const;

 private:
  Kernel& kernel_;
  Usage usage_;
  std::vector<NestedRead> nested_reads_;
  std::vector<RegionPlan> plans_;
};

}  // namespace lambent::compiler
