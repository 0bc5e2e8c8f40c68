// The places in shared memory that an item both loads and stores, in a kernel that is flattened but not yet optimised.
#pragma once

#include "analysis/uniformity.hpp"
#include "ir/access.hpp"
#include "ir/loop_analyses.hpp"
#include "ir/pass_runner.hpp"

#include <llvm/Analysis/PostDominators.h>

namespace lambent::compiler {

struct LocatedAccess : Access {
  const llvm::SCEV* address = nullptr;
  llvm::SmallVector<const llvm::Argument*, 2> arrays = {};  // empty if it may be in any
  // The address is `phase` bytes, and some multiple of `period`, from a base.
  const llvm::SCEV* base = nullptr;
  std::uint64_t period = 1;
  std::int64_t phase = 0;
};

struct Place {
  LocatedAccess where;  // its first store
  llvm::SmallVector<llvm::LoadInst*, 2> loads;
  llvm::SmallVector<llvm::StoreInst*, 2> stores;
  bool has_other_use = false;  // in another loop, in another width, or atomically
};

class Places {
 public:
  explicit Places(Kernel& kernel);

  Kernel& kernel;
  LoopAnalyses analyses;
  llvm::PostDominatorTree followers;
  Uniformity uniformity;
  std::vector<LocatedAccess> accesses;  // to shared memory
  std::vector<Place> places;

  bool is_fixed(const Access& access) { return uniformity.is_uniform(access.pointer->get()); }
  bool is_unconditional(const llvm::Instruction& instruction) const {
    return followers.dominates(instruction.getParent(), &kernel.item->getEntryBlock());
  }

  // Whether the two may touch the same byte, in any items and iterations. Different arrays count as apart.
  bool may_alias(const LocatedAccess& some, const LocatedAccess& other);
  // How far `other` lies beyond `some`, if that is a constant within an iteration.
  std::optional<std::int64_t> distance(const LocatedAccess& some, const LocatedAccess& other);

  // Calls `visit` with what an item may run after `first` and before `last`, without running `first` again.
  void for_each_between(llvm::Instruction& first, llvm::Instruction& last,
                        llvm::function_ref<void(llvm::Instruction&)> visit) const;
  const LocatedAccess* find(const Access& access) const;

 private:
  void locate(const Access& access);
  void group();

  llvm::DenseMap<const llvm::Use*, std::size_t> positions_;
};

// Brings the spellings of an update into few forms, and leaves its arithmetic as the user wrote it.
void prepare_for_places(Kernel& kernel, PassRunner& passes);

}  // namespace lambent::compiler
