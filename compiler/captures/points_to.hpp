// For each value in an extracted kernel, the set of locations that it may be the address of. Addresses are followed
// through phi, select, integers, stack slots and memcpy, without regard to the order of instructions.
#pragma once

#include "captures/regions.hpp"
#include "ir/access.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Operator.h>

namespace lambent::compiler {

class PointsTo {
 public:
  using Targets = llvm::SmallVector<Location, 2>;

  PointsTo(llvm::Function& entry, Layout& layout, const Readings& readings);

  // Of pointers straight from host objects. The host can answer these, so they are no comparisons of device addresses.
  llvm::MapVector<llvm::Instruction*, RegionId> null_tests;

  Regions& regions() { return regions_; }
  const Regions& regions() const { return regions_; }
  Targets targets(const llvm::Value* value) const { return targets_.lookup(value); }
  llvm::SmallVector<AccessedBytes, 2> bytes_of(const Access& access) const;
  // The addresses that `access` may write.
  Targets stored_by(const Access& access) const { return stored_.lookup(access.pointer); }

 private:
  bool add(Targets& set, const Targets& more) const;
  Targets operand(llvm::Value* value);
  Targets offset(llvm::GEPOperator& address);
  Targets load(const AccessedBytes& from, llvm::Type* type);
  void store(const Access& access, const AccessedBytes& to, const Targets& addresses);
  void copy(const Access& source, const Access& destination);
  Targets evaluate(llvm::Instruction& instruction);

  const llvm::DataLayout& data_layout_;
  Regions regions_;
  llvm::DenseMap<const llvm::Value*, Targets> targets_;
  llvm::DenseMap<const llvm::Use*, Targets> stored_;
  std::map<RegionId, std::map<AccessedBytes, Targets>> stack_contents_;
  llvm::DenseMap<const llvm::Value*, bool> steps_;
  bool changed_ = false;
};

}  // namespace lambent::compiler
