#include "backends/cpu/vector/staged_runs.hpp"

#include "analysis/item_loop.hpp"
#include "analysis/runs.hpp"
#include "backends/cpu/vector/memory.hpp"
#include "backends/cpu/vector/transposition.hpp"
#include "backends/cpu/vector/tuning.hpp"
#include "ir/access.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

namespace lambent::compiler::cpu {
namespace {

using namespace llvm;

struct StagedLoop {
  BasicBlock *before, *header, *latch;
  BranchInst* exit;
  bool exits_if_true;
  bool is_in_order;
  Value* steps;
  SmallVector<std::pair<Instruction*, Value*>> accesses = {};  // each with its first address
  Value* may_wrap = nullptr;                                   // if that has to be asked
  SmallVector<BasicBlock*> blocks = {};
};

std::optional<StagedLoop> plan(Loop& loop, ArrayRef<Instruction*> far, const Divergence& shapes,
                               LoopAnalyses& analyses) {
  const SCEV* steps = steps_of(loop, analyses.evolution);
  if (!steps || analyses.evolution.getUnsignedRangeMax(steps).ult(tuning::shortest_staged_run)) return std::nullopt;
  SmallVector<const SCEVPredicate*> assumed;
  SmallVector<Run> runs = find_runs(loop, analyses, assumed);
  erase_if(runs, [&](const Run& run) { return !is_contained(far, run.access); });
  if (runs.empty() || runs.size() > tuning::max_staged_runs || (!assumed.empty() && !loop.isInnermost()))
    return std::nullopt;
  // Rows of uneven length that still gather are those of a sparse matrix, and most lanes would idle.
  auto is_in_loop = [&](const Instruction* access) { return loop.contains(access); };
  if (shapes.schedule().is_divergent(*shapes.schedule().loops().getLoopFor(loop.getHeader())) &&
      std::size_t(count_if(far, is_in_loop)) > runs.size())
    return std::nullopt;

  auto* exit = cast<BranchInst>(loop.getExitingBlock()->getTerminator());
  StagedLoop staged{loop.getLoopPreheader(),
                    loop.getHeader(),
                    loop.getLoopLatch(),
                    exit,
                    !loop.contains(exit->getSuccessor(0)),
                    runs_in_order(loop, analyses),
                    emit_before(loop, steps, analyses.evolution)};
  for (const Run& run : runs)
    if (Value* first = emit_before(loop, run.start, analyses.evolution))
      staged.accesses.emplace_back(run.access, first);
  if (!assumed.empty()) {
    SCEVUnionPredicate all(assumed);
    staged.may_wrap = SCEVExpander(analyses.evolution, staged.before->getDataLayout(), "wraps")
                          .expandCodeForPredicate(&all, staged.before->getTerminator());
    staged.blocks.assign(loop.block_begin(), loop.block_end());
  }
  return staged.steps && !staged.accesses.empty() ? std::optional(staged) : std::nullopt;
}

// Items whose index wraps take a copy of the loop as it was.
void keep_copy(StagedLoop& loop) {
  BasicBlock* test = std::exchange(loop.before, loop.before->splitBasicBlock(loop.before->getTerminator()));
  loop.blocks.push_back(loop.before);
  ValueToValueMapTy copies;
  SmallVector<BasicBlock*> blocks;
  for (BasicBlock* block : loop.blocks)
    copies[block] = blocks.emplace_back(CloneBasicBlock(block, copies, ".wrapping", test->getParent()));
  remapInstructionsInBlocks(blocks, copies);
  for (PHINode& result : loop.exit->getSuccessor(loop.exits_if_true ? 0 : 1)->phis()) {
    Value* value = result.getIncomingValueForBlock(loop.exit->getParent());
    result.addIncoming(copies.count(value) != 0 ? &*copies[value] : value,
                       cast<BasicBlock>(copies[loop.exit->getParent()]));
  }
  BranchInst* choice = BranchInst::Create(blocks.back(), loop.before, loop.may_wrap);
  ReplaceInstWithInst(test->getTerminator(), choice);
  choice->setMetadata(LLVMContext::MD_prof, MDBuilder(test->getContext()).createUnlikelyBranchWeights());
}

std::uint64_t rewrite(StagedLoop& loop) {
  if (loop.may_wrap) keep_copy(loop);
  Function& function = *loop.header->getParent();
  IRBuilder<> builder(&loop.header->front());
  PHINode* step = builder.CreatePHI(builder.getInt64Ty(), 2, "step");
  builder.SetInsertPoint(loop.header->getFirstInsertionPt());
  Value* next = builder.CreateNUWAdd(step, builder.getInt64(1));
  step->addIncoming(builder.getInt64(0), loop.before);
  step->addIncoming(next, loop.latch);
  // The loop's own test may compare addresses, which differ between the lanes.
  Value* is_last = builder.CreateICmpEQ(next, loop.steps);
  loop.exit->setCondition(loop.exits_if_true ? is_last : builder.CreateNot(is_last));

  std::uint64_t bytes = 0;
  for (auto [access, first] : loop.accesses) {
    Type* type = getLoadStoreType(access);
    std::uint64_t size = function.getDataLayout().getTypeStoreSize(type);
    std::uint64_t most = steps_in_piece(size);
    bytes += size * most;
    builder.SetInsertPoint(function.getEntryBlock().begin());
    AllocaInst* piece = builder.CreateAlloca(type, builder.getInt64(most), "piece");
    builder.SetInsertPoint(access);
    bool is_store = isa<StoreInst>(access);
    Value* place = builder.CreateAnd(step, most - 1);
    access->setOperand(
        is_store ? 1 : 0,
        builder.CreateGEP(type, piece, builder.CreateMul(place, builder.CreateVScale(builder.getInt64(1)))));
    access->dropUnknownNonDebugMetadata();

    Value* is_due = is_store ? builder.CreateOr(builder.CreateICmpEQ(place, builder.getInt64(most - 1)), is_last)
                             : builder.CreateIsNull(place);
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(is_due, is_store ? access->getNextNode() : access,
                                                     /*Unreachable=*/false,
                                                     MDBuilder(builder.getContext()).createBranchWeights(1, most - 1)));
    builder.SetCurrentDebugLocation(access->getDebugLoc());
    add_transposition(builder,
                      {piece, first, loop.steps, builder.CreateSub(step, place), size, is_store, loop.is_in_order});
  }
  return bytes;
}

}  // namespace

std::uint64_t stage_runs(const Divergence& shapes) {
  SmallVector<Instruction*> far;
  for (Instruction& instruction : instructions(shapes.function()))
    if (is_scattered(instruction, shapes) && shapes.schedule().loops().getLoopFor(instruction.getParent()) &&
        !is_private(accesses_of(instruction).front()))
      far.push_back(&instruction);
  if (far.empty() || shapes.function().getInstructionCount() > tuning::max_specialized_instructions) return 0;

  SmallVector<StagedLoop> loops;
  LoopAnalyses analyses(shapes.function());
  for (Loop* loop : analyses.loops.getLoopsInPreorder())
    if (std::optional<StagedLoop> staged = plan(*loop, far, shapes, analyses)) loops.push_back(*staged);
  std::uint64_t bytes = 0;
  for (StagedLoop& loop : reverse(loops)) bytes += rewrite(loop);
  return bytes;
}

}  // namespace lambent::compiler::cpu
