#include "backends/cpu/vector/staged_runs.hpp"

#include "analysis/item_loop.hpp"
#include "analysis/item_memory.hpp"
#include "analysis/running_ahead.hpp"
#include "analysis/runs.hpp"
#include "backends/cpu/vector/entry_values.hpp"
#include "backends/cpu/vector/memory.hpp"
#include "backends/cpu/vector/normal_form.hpp"
#include "backends/cpu/vector/transposition.hpp"
#include "backends/cpu/vector/tuning.hpp"
#include "ir/access.hpp"
#include "versions/llvm.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/PatternMatch.h>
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
    SCEVUnionPredicate all = union_of(assumed, analyses.evolution);
    staged.may_wrap =
        make_expander(analyses.evolution, "wraps").expandCodeForPredicate(&all, staged.before->getTerminator());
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
    access->setOperand(is_store ? 1 : 0,
                       builder.CreateGEP(type, piece, builder.CreateMul(place, emit_vscale(builder))));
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

Function* make_probe(const StagedLoop& loop, PassRunner& passes) {
  Function& item = *loop.before->getParent();
  bool is_known = !isa<Instruction>(loop.steps) || find_entry_values(item).contains(cast<Instruction>(loop.steps));
  if (!is_known && !can_run_ahead(*loop.before->getTerminator())) return nullptr;
  Function& probe = *Function::Create(FunctionType::get(loop.steps->getType(), item.getFunctionType()->params(), false),
                                      Function::InternalLinkage, "run_length", item.getParent());
  if (is_known) {
    IRBuilder<> builder(BasicBlock::Create(item.getContext(), "start", &probe));
    builder.CreateRet(EntryEvaluator(builder, to_vector_of<Value*>(make_pointer_range(probe.args())))(loop.steps));
    return &probe;
  }
  ValueToValueMapTy copies;
  for (auto [original, argument] : zip(item.args(), probe.args())) copies[&original] = &argument;
  SmallVector<ReturnInst*> returns;
  CloneFunctionInto(&probe, &item, copies, CloneFunctionChangeType::LocalChangesOnly, returns);
  Instruction& end = keep_only_before(*cast<Instruction>(copies[loop.before->getTerminator()]));
  LLVMContext& context = item.getContext();
  ReplaceInstWithInst(end.getSuccessor(0)->getTerminator(),
                      ReturnInst::Create(context, Constant::getAllOnesValue(loop.steps->getType())));
  ReplaceInstWithInst(&end, ReturnInst::Create(context, copies[loop.steps]));
  passes.run(probe, "simplifycfg,adce,loop(loop-deletion),simplifycfg");
  // What is left must be cheap, and need no vector.
  auto is_for_lanes = [](const Instruction& each) {
    return isa<AllocaInst>(each) || PatternMatch::match(&each, PatternMatch::m_VScale());
  };
  return has_loops(probe) || any_of(instructions(probe), is_for_lanes) ? nullptr : &probe;
}

SmallVector<Instruction*> find_far_accesses_in_loops(const Divergence& shapes) {
  SmallVector<Instruction*> far;
  for (Instruction& instruction : instructions(shapes.function()))
    if (is_scattered(instruction, shapes) && shapes.schedule().loops().getLoopFor(instruction.getParent()) &&
        !is_private(accesses_of(instruction).front()))
      far.push_back(&instruction);
  return far;
}

}  // namespace

std::optional<StagedRuns> stage_runs(const Divergence& original, ArrayRef<Shape> arguments, PassRunner& passes) {
  if (original.function().getInstructionCount() > tuning::max_specialized_instructions ||
      find_far_accesses_in_loops(original).empty())
    return std::nullopt;
  ValueToValueMapTy copies;
  Function& function = *CloneFunction(&original.function(), copies);
  Divergence shapes(function, arguments);
  SmallVector<Instruction*> far = find_far_accesses_in_loops(shapes);
  SmallVector<StagedLoop> loops;
  LoopAnalyses analyses(function);
  for (Loop* loop : analyses.loops.getLoopsInPreorder())
    if (std::optional<StagedLoop> staged = plan(*loop, far, shapes, analyses)) loops.push_back(*staged);
  if (loops.empty()) return std::nullopt;

  const StagedLoop& chief = *max_element(loops, [&](const StagedLoop& a, const StagedLoop& b) {
    return analyses.loops.getLoopDepth(a.header) < analyses.loops.getLoopDepth(b.header);
  });
  StagedRuns staged{&function, 0, make_probe(chief, passes)};
  for (StagedLoop& loop : reverse(loops)) staged.added_bytes += rewrite(loop);
  passes.run(function, "adce");
  normalize_control_flow(function, passes);
  return staged;
}

}  // namespace lambent::compiler::cpu
