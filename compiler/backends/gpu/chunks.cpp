#include "backends/gpu/chunks.hpp"

#include "analysis/update_targets.hpp"

#include <llvm/Transforms/Utils/Cloning.h>

namespace lambent::compiler::gpu {

using namespace llvm;

Chunks::Chunks(TileBuilder& builder, const SpreadLoop& loop, TablePool& pool, const Table& words, unsigned first_word)
    : b_(builder), loop_(loop), places_(pool.places()), words_(words), first_word_(first_word) {
  SmallVector<Table> tables = pool.take(loop, builder);
  const Table* next = tables.begin();
  for (const Value* input : loop.inputs) tables_[input] = *next++;
  for ([[maybe_unused]] const SpreadLoop::Run& run : loop.runs) starts_.push_back(*next++);
  for (const Value* value : loop.handed) tables_[value] = *next++;
  for (const Value* store : loop.drained) tables_[store] = *next++;
  steps_ = *next;
}

SpreadOutcome Chunks::emit(Value* is_owner) {
  for (PHINode& variable : loop_.loop->getHeader()->phis())
    variables_.push_back(b_.variable(variable.getType(), variable.getName()));
  for (PHINode& result : loop_.loop->getExitBlock()->phis())
    results_.push_back(b_.variable(result.getType(), "result"));
  AllocaInst* own_steps = b_.variable(b_.getInt32(0), "own_steps");
  b_.barrier();
  b_.when(is_owner, [&] {
    b_.when(
        b_.CreateICmpULT(b_.CreateSub(loop_.steps, b_.getInt64(1)), b_.getInt64(most_steps())),
        [&] {
          b_.set(own_steps, b_.CreateTrunc(loop_.steps, b_.getInt32Ty()));
          post_inputs();
          post(b_.get(own_steps));
        },
        [&] { post_too_long(); });
  });
  own_steps_ = b_.get(own_steps);
  b_.write(steps_, b_.thread(), own_steps_);
  b_.barrier();
  arrange();
  loop_.owner_has_work ? run_with_owners() : run_without_owners();
  b_.barrier();
  return {b_.CreateIsNotNull(own_steps_), results_};
}

Value* Chunks::own_origin(Value* pointer) {
  Value* origin = origin_of(pointer);
  return isa<Argument>(origin) ? b_.kernel().item->getArg(cast<Argument>(origin)->getArgNo()) : origin;
}

Chunks::Inputs Chunks::read_inputs(Value* item) {
  Inputs inputs;
  for (Value* input : loop_.inputs) {
    Value* posted = b_.read(tables_[input], loop_.same_for_all.contains(input) ? b_.getInt32(0) : item);
    inputs[input] = input->getType()->isPointerTy() ? b_.CreatePtrAdd(own_origin(input), posted) : posted;
  }
  return inputs;
}

// Null for a value in the loop.
Value* Chunks::from_before(Value* value, const Inputs& inputs) {
  if (Value* input = inputs.lookup(value)) return input;
  return isa<Argument>(value) ? b_.kernel().item->getArg(cast<Argument>(value)->getArgNo()) : nullptr;
}

void Chunks::post_inputs() {
  for (auto [phi, variable] : zip(loop_.loop->getHeader()->phis(), variables_))
    b_.set(variable, phi.getIncomingValueForBlock(loop_.loop->getLoopPreheader()));
  for (auto [phi, result] : zip(loop_.loop->getExitBlock()->phis(), results_))
    if (loop_.loop->isLoopInvariant(phi.getIncomingValue(0))) b_.set(result, phi.getIncomingValue(0));
  for (Value* input : loop_.inputs)
    b_.write(tables_[input], loop_.same_for_all.contains(input) ? b_.getInt32(0) : b_.thread(),
             input->getType()->isPointerTy() ? emit_offset(b_, input, own_origin(input)) : input);
}

// Each place has its own test, and `body` gets only the values that this place deals with.
template <class Values>
void Chunks::for_each_place(Value* first, const Values& values,
                            function_ref<void(unsigned place, Recomputation&, Instruction&)> body) {
  for (unsigned place : seq(places_))
    for (bool is_same : {true, false}) {
      auto is_wanted = [&](const Value* value) { return loop_.same_for_all.contains(value) == is_same; };
      if (none_of(values, is_wanted) || (is_same && first_at_step_of(place) != place)) continue;
      b_.when(has_place(first, place, is_same), [&] {
        Recomputation value_of = at(first, place, is_same);
        for (const LoadInst* load : loaded_) value_of.set(load, b_.get(variable_for(*load, place)));
        for (Instruction* value : make_filter_range(values, is_wanted)) body(place, value_of, *value);
      });
    }
}

AllocaInst* Chunks::variable_for(const Instruction& load, unsigned place) {
  AllocaInst*& variable = loads_[{&load, loop_.same_for_all.contains(&load) ? first_at_step_of(place) : place}];
  return variable = variable ? variable : b_.variable(load.getType(), "loaded");
}

// Nothing here waits for them, so all are under way together.
void Chunks::load(Value* first, ArrayRef<LoadInst*> loads) {
  // So that no value seems to last from the chunk before, and take a register.
  for (unsigned place : seq(places_))
    for (const LoadInst* each : loads) b_.set(variable_for(*each, place), UndefValue::get(each->getType()));
  for_each_place(first, loads, [&](unsigned place, Recomputation& value_of, Instruction& each) {
    b_.set(variable_for(each, place), value_of(&each));
  });
  append_range(loaded_, loads);
}

void Chunks::help(Value* first) {
  load(first, loop_.later_loads);
  SmallVector<Instruction*> work;
  for (Instruction* value : loop_.handed) {
    // Such a slot is this helper's alone, so it needs no test.
    bool is_plain = isa<LoadInst>(value) && !loop_.same_for_all.contains(value);
    for (unsigned place : seq(is_plain ? places_ : 0))
      b_.write(tables_[value], helpers_slot(value, first, place), b_.get(variable_for(*value, place)));
    if (!is_plain) work.push_back(value);
  }
  append_range(work, loop_.free_stores);
  for_each_place(first, work, [&](unsigned place, Recomputation& value_of, Instruction& each) {
    Value* value = value_of(&each);
    if (!isa<StoreInst>(each)) b_.write(tables_[&each], helpers_slot(&each, first, place), value);
  });
}

void Chunks::drain(Value* first) {
  for_each_place(first, loop_.drained, [&](unsigned place, Recomputation& value_of, Instruction& store) {
    Instruction* copy = store.clone();
    copy->setOperand(0, b_.read(tables_[&store], helpers_slot(&store, first, place)));
    copy->setOperand(1, value_of(store.getOperand(1)));
    b_.Insert(copy);
  });
}

SmallVector<Value*> Chunks::read_handed(Value* in_chunk) {
  return map_to_vector(loop_.handed,
                       [&](const Value* value) { return b_.read(tables_[value], owners_slot(value, in_chunk)); });
}

// A copy of the loop's blocks, without its way back. Unless `counts` holds, it leaves the variables as they are.
void Chunks::take_step(Value* in_chunk, ArrayRef<Value*> handed, Value* counts) {
  const Loop& loop = *loop_.loop;
  Instruction* next = &*b_.GetInsertPoint();
  ValueToValueMapTy copies;
  SmallVector<BasicBlock*> blocks;
  for (BasicBlock* block : loop.blocks())
    if (block != loop.getLoopLatch() || block == loop.getExitingBlock())
      copies[block] = blocks.emplace_back(CloneBasicBlock(block, copies, "", b_.GetInsertBlock()->getParent()));
  auto replace = [&](const Value* original, Value* value) {
    cast<Instruction>(copies[original])->eraseFromParent();
    copies[original] = value;
  };
  for (auto [phi, variable] : zip(loop.getHeader()->phis(), variables_)) replace(&phi, b_.get(variable));
  for (auto [original, value] : zip(loop_.handed, handed)) replace(original, value);
  for (const Instruction* store : concat<StoreInst* const>(loop_.free_stores, loop_.drained))
    cast<Instruction>(copies[store])->eraseFromParent();

  BasicBlock* before = b_.GetInsertBlock();
  BasicBlock* after = before->splitBasicBlock(next, "stepped");
  before->getTerminator()->setSuccessor(0, blocks.front());
  auto* last = cast<BasicBlock>(copies[loop.getExitingBlock()]);
  last->getTerminator()->eraseFromParent();
  BranchInst::Create(after, last);
  remapInstructionsInBlocks(blocks, copies);

  b_.SetInsertPoint(next);
  auto copy_of = [&](Value* original) { return copies.count(original) != 0 ? &*copies[original] : original; };
  auto update = [&](AllocaInst* variable, Value* original) {
    b_.set(variable, b_.CreateSelect(counts, copy_of(original), b_.get(variable)));
  };
  for (StoreInst* store : loop_.drained)
    b_.write(tables_[store], owners_slot(store, in_chunk), copy_of(store->getValueOperand()));
  for (auto [phi, variable] : zip(loop.getHeader()->phis(), variables_))
    update(variable, phi.getIncomingValueForBlock(loop.getLoopLatch()));
  for (auto [phi, result] : zip(loop.getExitBlock()->phis(), results_))
    if (!loop.isLoopInvariant(phi.getIncomingValue(0))) update(result, phi.getIncomingValue(0));
}

// The tables are read before the first of the steps waits for them. With `is_own`, steps that fail it are skipped.
void Chunks::take_steps(Value* first, unsigned count, function_ref<Value*(Value*)> is_own) {
  auto handed = map_to_vector<4>(seq(count), [&](unsigned number) { return read_handed(b_.plus(first, number)); });
  for (unsigned number : seq(count)) {
    Value* step = b_.plus(first, number);
    Value* counts = is_own ? is_own(step) : b_.getTrue();
    if (!is_own || loop_.owner_is_harmless)
      take_step(step, handed[number], counts);
    else
      b_.when(counts, [&] { take_step(step, handed[number], b_.getTrue()); });
  }
}

// By long blocks where those fit, and else by short ones. Both are aligned, so that the tables are read widely.
void Chunks::take_own_steps(Value* first) {
  unsigned bytes = 0;
  for (const Value* value : loop_.handed) bytes += std::max(Table::size_of(*value->getType()), 4U);
  unsigned long_block = bit_floor(std::clamp(
      std::min(tuning::owner_block_bytes / std::max(bytes, 4U), tuning::max_owner_block_cost / (loop_.owner_cost + 1)),
      1U, tuning::longest_owner_block));
  unsigned short_block = std::min({long_block, places_, 4U});
  auto [start, end] = own_steps_in(first);
  auto is_own = [&, start = start, end = end](Value* step) {
    return b_.CreateICmpULT(b_.CreateSub(step, start), b_.CreateSub(end, start));
  };
  AllocaInst* block = b_.variable(b_.over(start, short_block), "block");
  auto next_step = [&] { return b_.times(b_.get(block), short_block); };
  auto take_blocks = [&](Value* count, unsigned steps, function_ref<Value*(Value*)> test) {
    b_.when(b_.CreateICmpSGT(count, b_.getInt32(0)), [&] {
      b_.repeat(count, 1, [&](Value*) {
        take_steps(next_step(), steps, test);
        b_.set(block, b_.plus(b_.get(block), steps / short_block));
      });
    });
  };
  b_.when(b_.CreateICmpSGT(end, start), [&, start = start, end = end] {
    auto left = [&] { return b_.most(b_.CreateNSWSub(end, next_step()), b_.getInt32(0)); };
    if (!isa<Constant>(start))
      take_blocks(b_.CreateZExt(b_.CreateICmpNE(next_step(), start), b_.getInt32Ty()), short_block, is_own);
    if (long_block > short_block) take_blocks(b_.over(left(), long_block), long_block, nullptr);
    take_blocks(b_.over(b_.plus(left(), short_block - 1), short_block), short_block, is_own);
  });
}

void Chunks::for_each_chunk(Value* end, function_ref<void(Value* first)> body) {
  b_.when(b_.CreateIsNotNull(length_), [&] {
    b_.repeat(b_.CreateUDiv(b_.CreateAdd(end, b_.CreateSub(span_, b_.getInt32(1))), span_), 1,
              [&](Value* chunk) { body(b_.CreateMul(chunk, span_)); });
  });
}

void Chunks::run_without_owners() {
  for_each_chunk(length_, [&](Value* first) {
    load(first, loop_.first_loads);
    help(first);
  });
}

// The owners are one chunk behind, so there is one more round than there are chunks.
void Chunks::run_with_owners() {
  for_each_chunk(b_.plus(length_, span_), [&](Value* first) {
    Value *is_later = b_.CreateIsNotNull(first), *before = b_.CreateNSWSub(first, span_);
    load(first, loop_.first_loads);
    b_.when(is_later, [&] {
      take_own_steps(before);
      b_.barrier();
      drain(before);
    });
    help(first);
    b_.barrier();
  });
}

}  // namespace lambent::compiler::gpu
