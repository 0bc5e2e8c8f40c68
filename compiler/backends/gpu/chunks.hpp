// Runs a spread loop for all of a group's items, a chunk of steps at a time. While the owners take one chunk, the
// helpers' loads for the next are under way.
#pragma once

#include "backends/gpu/table_pool.hpp"
#include "ir/item_copy.hpp"

namespace lambent::compiler::gpu {

// What a thread needs once the group is done.
struct SpreadOutcome {
  llvm::Value* has_run;                          // its item's loop, which it must else run by itself
  llvm::SmallVector<llvm::AllocaInst*> results;  // for each phi of the loop's exit
};

// Its two kinds differ in which steps a chunk has.
class Chunks {
 public:
  Chunks(TileBuilder& builder, const SpreadLoop& loop, TablePool& pool, const Table& words, unsigned first_word);
  Chunks(const Chunks&) = delete;
  Chunks& operator=(const Chunks&) = delete;
  virtual ~Chunks() = default;

  // All threads must run this. `is_owner` says whether this one's item stands before the loop. What is emitted uses
  // values from there, which the caller must make available.
  SpreadOutcome emit(llvm::Value* is_owner);

 protected:
  static constexpr unsigned threads = tuning::spread_threads;

  // `first` is where a chunk starts, and `place` counts a helper's places in it.
  virtual unsigned most_steps() const = 0;
  virtual void post(llvm::Value* steps) = 0;
  virtual void post_too_long() {}
  // Sets length_ and span_, and may withdraw own_steps_.
  virtual void arrange() = 0;
  // Of the places at one step, this one deals with the values that are the same for all items.
  virtual unsigned first_at_step_of(unsigned place) const = 0;
  virtual llvm::Value* has_place(llvm::Value* first, unsigned place, bool for_any_item) = 0;
  virtual Recomputation at(llvm::Value* first, unsigned place, bool for_any_item) = 0;
  virtual llvm::Value* helpers_slot(const llvm::Value* value, llvm::Value* first, unsigned place) = 0;
  // Where in the chunk the owner's steps start, and where they end, which may be sooner.
  virtual std::pair<llvm::Value*, llvm::Value*> own_steps_in(llvm::Value* first) = 0;
  virtual llvm::Value* owners_slot(const llvm::Value* value, llvm::Value* in_chunk) = 0;

  llvm::Value* word(unsigned number) { return b_.getInt32(first_word_ + number); }
  llvm::Value* own_origin(llvm::Value* pointer);

  using Inputs = llvm::DenseMap<const llvm::Value*, llvm::Value*>;

  Inputs read_inputs(llvm::Value* item);
  llvm::Value* from_before(llvm::Value* value, const Inputs& inputs);

  TileBuilder& b_;
  const SpreadLoop& loop_;
  unsigned places_;
  const Table& words_;
  Table steps_;
  llvm::SmallVector<Table> starts_;
  llvm::DenseMap<const llvm::Value*, Table> tables_;
  llvm::Value* own_steps_ = nullptr;
  llvm::Value* length_ = nullptr;  // of all chunks
  llvm::Value* span_ = nullptr;    // of one

 private:
  void post_inputs();
  template <class Values>
  void for_each_place(llvm::Value* first, const Values& values,
                      llvm::function_ref<void(unsigned place, Recomputation&, llvm::Instruction&)> body);
  llvm::AllocaInst* variable_for(const llvm::Instruction& load, unsigned place);
  void load(llvm::Value* first, llvm::ArrayRef<llvm::LoadInst*> loads);
  void help(llvm::Value* first);
  void drain(llvm::Value* first);
  llvm::SmallVector<llvm::Value*> read_handed(llvm::Value* in_chunk);
  void take_step(llvm::Value* in_chunk, llvm::ArrayRef<llvm::Value*> handed, llvm::Value* counts);
  void take_steps(llvm::Value* first, unsigned count, llvm::function_ref<llvm::Value*(llvm::Value*)> is_own = nullptr);
  void take_own_steps(llvm::Value* first);
  void for_each_chunk(llvm::Value* end, llvm::function_ref<void(llvm::Value* first)> body);
  void run_without_owners();
  void run_with_owners();

  unsigned first_word_;
  llvm::SmallVector<llvm::AllocaInst*> variables_, results_;
  llvm::SmallVector<const llvm::LoadInst*> loaded_;  // for the chunk that is being filled
  llvm::DenseMap<std::pair<const llvm::Instruction*, unsigned>, llvm::AllocaInst*> loads_;
};

std::unique_ptr<Chunks> make_even_chunks(TileBuilder& builder, const SpreadLoop& loop, TablePool& pool,
                                         const Table& words, unsigned first_word);
std::unique_ptr<Chunks> make_joined_chunks(TileBuilder& builder, const SpreadLoop& loop, TablePool& pool,
                                           const Table& words, unsigned first_word);

}  // namespace lambent::compiler::gpu
