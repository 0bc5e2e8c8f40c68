#include "analysis/item_memory.hpp"
#include "analysis/strides.hpp"
#include "backends/gpu/chunks.hpp"
#include "backends/gpu/rewrites.hpp"
#include "backends/gpu/tuning.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Local.h>

namespace lambent::compiler::gpu {
namespace {

using namespace llvm;
using Layout = SpreadLoop::Layout;

constexpr unsigned most_places = 16, fewest_places = 2;

// All threads must come to each loop together, whatever way their items take. So the item's blocks fall into stages,
// with a meeting before each loop. A thread that would pass one by notes where it is going, and comes to the meeting.
class Meetings {
 public:
  Meetings(Candidate& candidate, ArrayRef<SpreadLoop> loops, TablePool& pool)
      : b_(candidate), loops_(loops), pool_(pool) {}

  void build() {
    Function &groups = *b_.kernel().item, &item = b_.item();
    if (cost_of(item) <= tuning::light_item_cost) b_.keep_resident(tuning::resident_when_spread);
    // Threads see each other's stores.
    for (auto [array, argument] : zip(b_.kernel().interface.arrays, groups.args()))
      if (array.written) argument.removeAttr(Attribute::NoAlias);
    DenseMap<const BasicBlock*, unsigned> stages;
    for (auto [number, loop] : enumerate(loops_))
      for (const BasicBlock* block : depth_first(loop.loop->getHeader())) stages[block] = number + 1;
    SmallVector<BasicBlock*> blocks(make_pointer_range(item));

    Table words = b_.add_table(b_.getInt32Ty(), words_for_a_loop * loops_.size(), "agreed");
    b_.when(b_.CreateICmpULT(b_.thread(), b_.getInt32(words_for_a_loop * loops_.size())),
            [&] { b_.write(words, b_.thread(), b_.getInt32(0)); });
    going_to_ = b_.variable(b_.getInt32(0), "going_to");
    auto [arguments, has_item] = find_item();
    BasicBlock* start = b_.GetInsertBlock();
    BasicBlock* end = start->splitBasicBlock(b_.GetInsertPoint(), "end");
    meetings_.resize(loops_.size());
    for (Meeting& meeting : reverse(meetings_)) {
      meeting.block = BasicBlock::Create(b_.getContext(), "meeting", &groups, end);
      b_.SetInsertPoint(meeting.block);
      meeting.parting = b_.CreateSwitch(b_.get(going_to_), std::exchange(end, meeting.block));
    }
    ReplaceInstWithInst(start->getTerminator(), BranchInst::Create(blocks.front(), end, has_item));

    // A loop's number plus 1 leads to it.
    SmallVector<SpreadOutcome> outcomes;
    for (auto [number, loop] : enumerate(loops_)) {
      b_.SetInsertPoint(meetings_[number].parting);
      auto make_chunks = loop.layout == Layout::joined ? make_joined_chunks : make_even_chunks;
      outcomes.push_back(make_chunks(b_, loop, pool_, words, words_for_a_loop * number)
                             ->emit(b_.CreateICmpEQ(b_.get(going_to_), b_.getInt32(number + 1))));
    }
    groups.splice(groups.end(), &item);
    for (Instruction& variable : make_early_inc_range(*blocks.front()))
      if (isa<AllocaInst>(variable)) variable.moveBefore(&groups.getEntryBlock().front());
    for (auto [parameter, argument] : zip(item.args(), arguments)) parameter.replaceAllUsesWith(argument);
    item.eraseFromParent();
    last_way_ = loops_.size();
    SmallVector<BasicBlock*> exits =
        map_to_vector(loops_, [](const SpreadLoop& each) { return each.loop->getExitBlock(); });
    for (BasicBlock* block : blocks) lead_through_meetings(*block, stages);
    for (unsigned number : seq<unsigned>(loops_.size())) skip_if_run(number, *exits[number], outcomes[number]);
    keep_across_meetings(blocks);
    b_.finish();
  }

 private:
  struct Meeting {
    BasicBlock* block;
    SwitchInst* parting;
  };

  std::pair<SmallVector<Value*>, Value*> find_item() {
    Value *run_log2 = b_.added(detail::tile_run_log2), *thread = b_.CreateZExt(b_.thread(), b_.getInt64Ty());
    Value* number = b_.CreateAdd(b_.CreateShl(b_.kernel().index(0), run_log2), thread);
    SmallVector<Value*> arguments = b_.parameters();
    arguments.resize(b_.item().arg_size());
    auto set_index = [&](unsigned dimension, Value* index) {
      arguments[b_.argument_of(dimension)] =
          b_.CreateTrunc(index, b_.item().getArg(b_.argument_of(dimension))->getType());
    };
    for (unsigned dimension = b_.plan().dimensions - 1; dimension > 0; --dimension) {
      set_index(dimension, b_.CreateURem(number, b_.added(detail::tile_ends + dimension)));
      number = b_.CreateUDiv(number, b_.added(detail::tile_ends + dimension));
    }
    number = b_.CreateAdd(number, b_.added(detail::tile_first));
    set_index(0, number);
    return {arguments, b_.CreateAnd(b_.CreateIsNull(b_.CreateLShr(thread, run_log2)),
                                    b_.CreateICmpSLT(number, b_.added(detail::tile_ends)))};
  }

  BasicBlock* add_block(StringRef name, BasicBlock* next) {
    BasicBlock* block = BasicBlock::Create(b_.getContext(), name, b_.kernel().item);
    b_.SetInsertPoint(BranchInst::Create(next, block));
    return block;
  }

  void lead_through_meetings(BasicBlock& block, const DenseMap<const BasicBlock*, unsigned>& stages) {
    unsigned stage = stages.lookup(&block);
    if (stage == loops_.size()) return;
    auto leave_for = [&](unsigned way) {
      BasicBlock* leaving = add_block("to_meeting", meetings_[stage].block);
      b_.set(going_to_, b_.getInt32(way));
      return leaving;
    };
    Instruction* last = block.getTerminator();
    if (isa<ReturnInst>(last)) return ReplaceInstWithInst(last, BranchInst::Create(leave_for(0)));
    for (unsigned side : seq(last->getNumSuccessors())) {
      BasicBlock* next = last->getSuccessor(side);
      unsigned later = stages.lookup(next);
      if (later == stage) continue;
      unsigned way = next == loops_[later - 1].loop->getHeader() ? later : ++last_way_;
      last->setSuccessor(side, leave_for(way));
      BasicBlock* resuming = add_block("from_meeting", next);
      meetings_[later - 1].parting->addCase(b_.getInt32(way), resuming);
      for (PHINode& phi : next->phis()) phi.setIncomingBlock(phi.getBasicBlockIndex(&block), resuming);
    }
  }

  void skip_if_run(unsigned number, BasicBlock& exit, const SpreadOutcome& outcome) {
    BasicBlock* resuming = meetings_[number].parting->findCaseValue(b_.getInt32(number + 1))->getCaseSuccessor();
    BasicBlock* skipping = add_block("has_run", &exit);
    for (auto [phi, result] : zip(exit.phis(), outcome.results)) phi.addIncoming(b_.get(result), skipping);
    ReplaceInstWithInst(resuming->getTerminator(),
                        BranchInst::Create(skipping, resuming->getSingleSuccessor(), outcome.has_run));
  }

  void keep_across_meetings(ArrayRef<BasicBlock*> blocks) {
    DominatorTree dominators(*b_.kernel().item);
    SmallVector<Instruction*> kept;
    for (BasicBlock* block : blocks)
      for (Instruction& value : *block)
        if (!all_of(value.uses(), [&](const Use& use) { return dominators.dominates(&value, use); }))
          kept.push_back(&value);
    for (Instruction* value : kept) DemoteRegToStack(*value);
  }

  TileBuilder b_;
  ArrayRef<SpreadLoop> loops_;
  TablePool& pool_;
  SmallVector<Meeting> meetings_;
  AllocaInst* going_to_ = nullptr;  // 0 once the item has ended, or if there is none
  unsigned last_way_ = 0;
};

// The first access that a spread loop would make better.
const Instruction* find_row_access(const Kernel& kernel, LoopAnalyses& analyses) {
  Strides items(*kernel.item, kernel.index(kernel.interface.dimensions - 1));
  for (const Loop* loop : analyses.loops.getLoopsInPreorder()) {
    Strides steps(*loop, analyses.evolution);
    for (const BasicBlock* block : loop->blocks())
      for (const Instruction& access : *block)
        if (steps.runs_along_memory(access) && items.leaps(access)) return &access;
  }
  return nullptr;
}

Expected<std::vector<SpreadLoop>> find_loops(const Kernel& kernel, LoopAnalyses& analyses) {
  std::vector<SpreadLoop> loops;
  for (BasicBlock* block : ReversePostOrderTraversal(kernel.item)) {
    Loop* loop = analyses.loops.getLoopFor(block);
    if (!loop || loop->getHeader() != block) continue;
    if (!loop->isInnermost()) return createStringError("the item's loops are nested");
    if (!steps_of(*loop, analyses.evolution) || !loop->getExitBlock() || !loop->hasDedicatedExits() ||
        !loops.emplace_back(*loop, analyses.evolution).steps)
      return createStringError("the length of one of the item's loops is not known when it starts");
  }
  if (loops.size() > tuning::max_spread_loops) return createStringError("the item has too many loops");
  for (SpreadLoop& loop : loops) loop.divide_work(kernel, analyses);
  if (none_of(loops, std::mem_fn(&SpreadLoop::gains)))
    return createStringError("it is under a condition, or may depend on an earlier step");
  if (any_of(loops, [](const SpreadLoop& loop) { return loop.layout == Layout::joined && !loop.gains; }))
    return createStringError("one of the item's loops is of another kind");
  return loops;
}

std::optional<TablePool> choose_places(ArrayRef<SpreadLoop> loops) {
  unsigned bytes = 1, cost = 1;
  for (const SpreadLoop& loop : loops) {
    unsigned loaded = 0;
    for (const LoadInst* load : loop.first_loads)
      loaded += loop.same_for_all.contains(load) ? 0 : Table::size_of(*load->getType());
    // Columns are spread only where there are few groups, so each needs more under way.
    bytes = std::max(bytes, loop.layout == Layout::along_items ? loaded / 2 : loaded);
    cost = std::max(cost, loop.helper_cost);
  }
  unsigned wanted = std::min(tuning::spread_bytes_per_thread / bytes, tuning::max_spread_cost / cost);
  for (unsigned places = bit_floor(std::clamp(wanted, fewest_places, most_places)); places >= fewest_places;
       places /= 2)
    if (TablePool pool(loops, places); pool.bytes() <= tuning::max_local_bytes) return pool;
  return std::nullopt;
}

detail::tile_kind kind_of(ArrayRef<SpreadLoop> loops) {
  auto has = [&](Layout layout) {
    return any_of(loops, [&](const SpreadLoop& loop) { return loop.gains && loop.layout == layout; });
  };
  if (has(Layout::joined)) return detail::tile_kind::joined_rows;
  if (!has(Layout::along_steps)) return detail::tile_kind::columns;
  if (any_of(loops, [](const SpreadLoop& loop) { return loop.owner_cost > tuning::busy_step_cost; }))
    return detail::tile_kind::busy_rows;
  bool stores =
      any_of(loops, [](const SpreadLoop& loop) { return !loop.free_stores.empty() || !loop.drained.empty(); });
  return stores ? detail::tile_kind::written_rows : detail::tile_kind::read_rows;
}

StringRef describe(Layout layout) {
  switch (layout) {
    case Layout::along_steps:
      return "this loop runs along memory, so all of a group's threads make its loads and stores";
    case Layout::along_items:
      return "this loop goes down columns, so where there are few items all of a group's threads make its loads";
    default:
      return "where each item's run of memory ends at the next one's start, all of a group's threads make this loop's "
             "loads";
  }
}

}  // namespace

bool spread_loops(Candidate& candidate) {
  if (!has_loops(candidate.item())) return false;
  LoopAnalyses analyses(candidate.item());
  auto refuse = [&](const std::string& reason) {
    if (const Instruction* access = find_row_access(candidate.kernel(), analyses))
      candidate.obstacles.emplace_back("each thread goes through memory by itself here, since " + reason, access);
    return false;
  };
  Expected<std::vector<SpreadLoop>> loops = find_loops(candidate.kernel(), analyses);
  if (!loops) return refuse(toString(loops.takeError()));
  std::optional<TablePool> pool = choose_places(*loops);
  if (!pool) return refuse("the loop's values would not fit in local memory");

  TilePlan& plan = candidate.tiled.plan;
  plan.kind = kind_of(*loops);
  plan.threads = tuning::spread_threads;
  plan.shortest_run = pool->fewest_items();
  plan.chunk_steps = pool->places() * tuning::spread_threads;
  for (const SpreadLoop& loop : *loops) {
    if (!loop.gains) continue;
    candidate.notes.emplace_back(describe(loop.layout).str(), loop.loop->getLoopLatch()->getTerminator());
    for (const SpreadLoop::Run& run : loop.runs) {
      plan.run_array = cast<Argument>(origin_of(run.load->getPointerOperand()))->getArgNo();
      plan.run_stride = run.stride;
    }
    if (plan.loop_steps < 0)
      plan.loop_steps =
          add_number(candidate.kernel(), analyses.evolution, steps_of(*loop.loop, analyses.evolution), plan.steps);
  }
  analyses.evolution.forgetAllLoops();
  Meetings(candidate, *loops, *pool).build();
  return true;
}

}  // namespace lambent::compiler::gpu
