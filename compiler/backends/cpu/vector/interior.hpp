// Most vectors lie clear of every border that an item tests its index against. There a clamp changes nothing, a
// remainder does not wrap, and all lanes agree on a comparison or a quotient. The interior is the item for those
// vectors.
#pragma once

#include "backends/cpu/vector/borders.hpp"
#include "ir/pass_runner.hpp"

#include <llvm/IR/IRBuilder.h>

namespace lambent::compiler::cpu {

class Interior {
 public:
  // Of items. In a longer one, a 32-bit number with the greatest stride could wrap all the way round.
  static constexpr std::uint64_t longest_stretch = 2048;

  // The item's last argument is its index, and the others are uniform.
  Interior(const Divergence& item, PassRunner& passes);

  // Of a function that takes the item's arguments and then the first index of its stretch. Null if the item has no
  // borders.
  const Divergence* shapes() const { return shapes_ ? &*shapes_ : nullptr; }

  bool has_more_than_wraps() const;
  bool has_borders_in_loops() const;

  // Whether a row is worth testing: with a small divisor, hardly a vector of `items` would pass.
  llvm::Value* emit_row_test(llvm::IRBuilder<>& builder, llvm::ArrayRef<llvm::Value*> arguments, unsigned items) const;
  // Whether the interior serves the stretch whose first and last items have these arguments.
  llvm::Value* emit_test(llvm::IRBuilder<>& builder, llvm::ArrayRef<llvm::Value*> first,
                         llvm::ArrayRef<llvm::Value*> last) const;

 private:
  std::vector<CountedLoop> loops_;
  llvm::SmallVector<Border> borders_;
  std::optional<Divergence> shapes_;
};

}  // namespace lambent::compiler::cpu
