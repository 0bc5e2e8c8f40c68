// How an address moves with the item's indices and with its loops. Strides may be known only at the launch.
#pragma once

#include "ir/kernel.hpp"
#include "ir/loop_analyses.hpp"

namespace lambent::compiler {

// array + base + offset + a stride times each index + a stride times each loop's iteration, in bytes. The form is
// exact: narrow arithmetic that may wrap stays whole, in the base.
struct Address {
  // In `irregular`, beside a bit for each index.
  static constexpr unsigned by_data = 1U << 31;

  const llvm::Argument* array = nullptr;
  const llvm::SCEV* base = nullptr;
  std::int64_t offset = 0;
  // These follow from the parameters alone.
  llvm::SmallVector<const llvm::SCEV*, 3> index_strides;  // in the order of the item's arguments
  llvm::SmallVector<std::pair<const llvm::Loop*, const llvm::SCEV*>, 1> loop_strides;
  unsigned irregular = 0;  // what else the base follows from

  void print(llvm::raw_ostream& out, const Kernel& kernel) const;
};

// An address that moves by a constant along the last index, and in no other way within a row.
struct RowAddress {
  const llvm::Argument* array = nullptr;
  llvm::SmallVector<const llvm::SCEV*, 3> row;  // the base, and the strides of the other indices
  std::int64_t stride = 0;
  std::int64_t offset = 0;

  bool has_no_row() const;
  bool differs_only_by_offset(const RowAddress& other) const {
    return array == other.array && row == other.row && stride == other.stride;
  }
};

// Its results live as long as it does.
class AddressModel {
 public:
  explicit AddressModel(const Kernel& kernel) : kernel_(kernel), analyses_(*kernel.item) {}

  const llvm::DominatorTree& dominators() const { return analyses_.dominators; }

  // Empty unless it leads into one array.
  std::optional<Address> of(const llvm::Use& pointer);
  std::optional<RowAddress> along_row(const llvm::Use& pointer);

 private:
  const Kernel& kernel_;
  LoopAnalyses analyses_;
};

}  // namespace lambent::compiler
