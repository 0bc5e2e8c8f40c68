// What all of a GPU's tilings are made of.
#pragma once

#include "backends/gpu/tiling.hpp"
#include "ir/loop_analyses.hpp"
#include "ir/structured_builder.hpp"

namespace lambent::compiler::gpu {

// Its kernel is still over a plain range, with detail::tile_value's parameters, and its loops in LCSSA form.
struct Candidate {
  TiledKernel& tiled;
  unsigned first_added;  // of the item's arguments
  PassRunner& passes;
  Report& notes;
  Report& obstacles;

  Kernel& kernel() const { return tiled.kernel; }
  llvm::Function& item() const { return *tiled.kernel.item; }
  unsigned dimensions() const { return tiled.kernel.interface.dimensions; }
  void keep_to_opencl();
};

// Lets a launch compute the number, as a signed one. Returns its step, or -1 if it does not follow from the values.
std::int64_t add_number(const Kernel& kernel, llvm::ScalarEvolution& evolution, const llvm::SCEV* number,
                        std::vector<detail::footprint_step>& steps);

// See gpu_cost_of.
unsigned cost_of(const llvm::BasicBlock& block);
unsigned cost_of(const llvm::Function& function);

// In local memory.
struct Table {
  static bool can_hold(const llvm::Type& type);
  static unsigned size_of(const llvm::Type& type);

  llvm::GlobalVariable* memory = nullptr;
  llvm::Type* type = nullptr;
};

// Writes what each thread of a group does. Places in a tile, and in a table, are i32.
class TileBuilder : public StructuredBuilder {
 public:
  // The plan must have its kind, its threads and its extents. From here on, instructions have no line tags.
  explicit TileBuilder(Candidate& candidate);

  const TilePlan& plan() const { return candidate_.tiled.plan; }
  Kernel& kernel() const { return candidate_.kernel(); }
  llvm::Function& item() const { return item_; }  // as it was
  llvm::Value* thread() const { return thread_; }
  llvm::Value* added(unsigned value) const { return kernel().item->getArg(candidate_.first_added + value); }

  // Of the tile's first item, and of the items from there to the range's end or the tile's.
  llvm::Value* corner(unsigned dimension) const { return corners_[dimension]; }
  llvm::Value* left(unsigned dimension) const { return left_[dimension]; }
  llvm::Value* index_at(unsigned dimension, llvm::Value* place);
  // `index` is one of that dimension.
  llvm::Value* advanced(unsigned dimension, llvm::Value* index, llvm::Value* distance);
  llvm::SmallVector<llvm::Value*> parameters() const;
  // The item's, for the tile's first.
  llvm::SmallVector<llvm::Value*> arguments();
  unsigned argument_of(unsigned dimension) const { return kernel().interface.parameter_count() + dimension; }

  // For places, which are small.
  llvm::Value* plus(llvm::Value* a, llvm::Value* b) { return CreateAdd(a, b, "", true, true); }
  llvm::Value* plus(llvm::Value* a, unsigned b) { return plus(a, getInt32(b)); }
  llvm::Value* times(llvm::Value* a, llvm::Value* b) { return CreateMul(a, b, "", true, true); }
  llvm::Value* times(llvm::Value* a, unsigned b) { return times(a, getInt32(b)); }
  llvm::Value* over(llvm::Value* a, unsigned b) { return CreateUDiv(a, getInt32(b)); }
  llvm::Value* modulo(llvm::Value* a, unsigned b) { return CreateURem(a, getInt32(b)); }
  llvm::Value* least(llvm::Value* a, llvm::Value* b) { return CreateBinaryIntrinsic(llvm::Intrinsic::smin, a, b); }
  llvm::Value* most(llvm::Value* a, llvm::Value* b) { return CreateBinaryIntrinsic(llvm::Intrinsic::smax, a, b); }

  Table add_table(llvm::Type* type, unsigned count, const llvm::Twine& name);
  llvm::Value* read(const Table& table, llvm::Value* place);
  void write(const Table& table, llvm::Value* place, llvm::Value* value);
  void update(const Table& table, llvm::Value* place, llvm::AtomicRMWInst::BinOp operation, llvm::Value* operand);
  void barrier();
  // Left to itself, ptxas gives up loads that are under way together for more threads, or the reverse.
  void keep_resident(unsigned threads);

  // For a copy of the item from which parts were taken.
  void simplify(llvm::Function& phase) { candidate_.passes.run(phase, "simplifycfg,adce,simplifycfg"); }
  // `simplify_more` gets the kernel once its variables are values.
  void finish(llvm::function_ref<void(Kernel&)> simplify_more = nullptr);

 private:
  TileBuilder(Candidate& candidate, llvm::Function& item);
  llvm::Value* start_with_last(llvm::Value* number, unsigned dimension);
  llvm::Value* address(const Table& table, llvm::Value* place);

  Candidate& candidate_;
  llvm::Function& item_;
  llvm::Value* thread_;
  llvm::SmallVector<llvm::Value*, 3> corners_, left_, first_indices_;
};

}  // namespace lambent::compiler::gpu
