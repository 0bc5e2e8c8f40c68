#include "host/residency/loops.hpp"

#include "versions/llvm.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

namespace lambent::compiler::residency {
namespace {

using namespace llvm;

// Of a larger loop only the inner ones are copied: its own checks cost little beside the rest.
constexpr std::size_t most_copied_instructions = 300;

bool may_launch_in(const Loop& loop, Effects& effects) {
  return any_of(loop.blocks(), [&](BasicBlock* block) {
    return any_of(*block, [&](Instruction& each) { return effects.may_launch(each); });
  });
}

BasicBlock* preheader_of(Loop& loop, LoopAnalyses& analyses) {
  if (BasicBlock* preheader = loop.getLoopPreheader()) return preheader;
  return InsertPreheaderForLoop(&loop, &analyses.dominators, &analyses.loops, nullptr, /*PreserveLCSSA=*/false);
}

class Hoister {
 public:
  Hoister(LoopAnalyses& analyses, Effects& effects)
      : analyses_(analyses),
        evolution_(analyses.evolution),
        effects_(effects),
        expander_(make_expander(analyses.evolution, "watched", /*keeps_lcssa=*/false)) {}

  // The bytes that the check takes in all iterations of its loop.
  struct Span {
    const SCEV* first;
    const SCEV* length;
  };

  void hoist(Checks& checks) {
    MapVector<Loop*, SmallVector<Check*>> by_loop;
    for (Check& check : checks)
      if (Loop* loop = analyses_.loops.getLoopFor(check.before->getParent())) by_loop[loop].push_back(&check);
    for (auto& [loop, inside] : by_loop) {
      if (may_launch_in(*loop, effects_) || !loop->getLoopLatch()) continue;
      SmallVector<Span> spans;
      for (Check* check : inside)
        if (std::optional<Span> span = span_of(*check, *loop)) spans.push_back(*span);
      // A loop that keeps one check is copied, and is then better off without the arithmetic for the others.
      if (spans.size() != inside.size() || !preheader_of(*loop, analyses_)) continue;
      Instruction* before = loop->getLoopPreheader()->getTerminator();
      if (all_of(spans, [&](Span span) { return can_compute(span.first, before) && can_compute(span.length, before); }))
        for (auto [check, span] : zip(inside, spans)) move(*check, span, before);
    }
  }

 private:
  std::optional<Span> span_of(const Check& check, Loop& loop) {
    if (!check.is_short_access() || !analyses_.dominators.dominates(check.before->getParent(), loop.getLoopLatch()))
      return std::nullopt;
    Type* word = Type::getInt64Ty(check.address->getContext());
    const SCEV* address = evolution_.getSCEV(check.address);
    const SCEV* bytes = evolution_.getConstant(word, check.bytes);
    if (evolution_.isLoopInvariant(address, &loop)) return Span{address, bytes};

    const auto* walk = dyn_cast<SCEVAddRecExpr>(address);
    const auto* stride = walk && walk->getLoop() == &loop ? dyn_cast<SCEVConstant>(walk->getOperand(1)) : nullptr;
    if (!stride || !walk->isAffine() || stride->getAPInt().abs().ugt(2 * detail::short_access_bytes))
      return std::nullopt;
    const SCEV* repeats = evolution_.getBackedgeTakenCount(&loop);
    if (isa<SCEVCouldNotCompute>(repeats) || evolution_.getTypeSizeInBits(repeats->getType()) > 64) return std::nullopt;
    const SCEV* distance = evolution_.getMulExpr(evolution_.getNoopOrZeroExtend(repeats, word), stride);
    if (!stride->getAPInt().isNegative()) return Span{walk->getStart(), evolution_.getAddExpr(distance, bytes)};
    return Span{evolution_.getAddExpr(walk->getStart(), distance), evolution_.getMinusSCEV(bytes, distance)};
  }

  bool can_compute(const SCEV* number, Instruction* before) const {
    constexpr unsigned largest_expression = 40;
    return number->getExpressionSize() <= largest_expression && expander_.isSafeToExpandAt(number, before) &&
           !SCEVExprContains(number, [&](const SCEV* part) {
             const auto* walk = dyn_cast<SCEVAddRecExpr>(part);
             return walk && !walk->getLoop()->contains(before);
           });
  }

  void move(Check& check, Span span, Instruction* before) {
    check.before = before;
    check.address = expander_.expandCodeFor(span.first, span.first->getType(), before);
    check.length = expander_.expandCodeFor(span.length, span.length->getType(), before);
  }

  LoopAnalyses& analyses_;
  ScalarEvolution& evolution_;
  Effects& effects_;
  SCEVExpander expander_;
};

bool can_copy(const Loop& loop, Effects& effects) {
  std::size_t size = 0;
  for (const BasicBlock* block : loop.blocks()) {
    if (block->hasAddressTaken() || isa<CallBrInst>(block->getTerminator())) return false;
    size += block->sizeWithoutDebug();
  }
  return (size <= most_copied_instructions || loop.isInnermost()) && loop.isSafeToClone() &&
         !may_launch_in(loop, effects);
}

// Makes all that is used after these loops, by checks too, pass through phis at their exits.
void close_loops(ArrayRef<Loop*> loops, Checks& checks, LoopAnalyses& analyses) {
  SmallVector<Value**> used;
  for (Check& check : checks)
    for (Value** operand : {&check.address, &check.length}) {
      auto* source = dyn_cast_or_null<Instruction>(*operand);
      const Loop* loop = source ? analyses.loops.getLoopFor(source->getParent()) : nullptr;
      if (!loop || loop->contains(check.before)) continue;
      *operand = new FreezeInst(source, "", check.before);
      used.push_back(operand);
    }
  for (Loop* loop : loops) formLCSSARecursively(*loop, analyses.dominators, &analyses.loops, nullptr);
  for (Value** operand : used) {
    auto* stand_in = cast<FreezeInst>(*operand);
    *operand = stand_in->getOperand(0);
    stand_in->eraseFromParent();
  }
}

// Returns a block that leads only to the original.
BasicBlock* copy(const Loop& loop, function_ref<Value*(IRBuilderBase&)> is_watching, BasicBlock& preheader) {
  SmallVector<BasicBlock*> exits;
  loop.getUniqueExitBlocks(exits);
  ValueToValueMapTy copies;
  SmallVector<BasicBlock*> blocks;
  for (BasicBlock* block : loop.blocks()) {
    blocks.push_back(CloneBasicBlock(block, copies, ".unwatched", block->getParent()));
    blocks.back()->moveBefore(loop.getHeader());
    copies[block] = blocks.back();
  }
  remapInstructionsInBlocks(blocks, copies);
  for (BasicBlock* exit : exits)
    for (PHINode& result : exit->phis())
      for (unsigned way : seq(result.getNumIncomingValues())) {
        if (!loop.contains(result.getIncomingBlock(way))) continue;
        Value* copied = copies.lookup(result.getIncomingValue(way));
        result.addIncoming(copied ? copied : result.getIncomingValue(way),
                           cast<BasicBlock>(copies[result.getIncomingBlock(way)]));
      }
  // In a block of its own, since hoisted checks may stand before the preheader's branch.
  BasicBlock* choice = BasicBlock::Create(preheader.getContext(), "", preheader.getParent(), blocks.front());
  preheader.getTerminator()->replaceSuccessorWith(loop.getHeader(), choice);
  for (BasicBlock* header : {loop.getHeader(), blocks.front()}) header->replacePhiUsesWith(&preheader, choice);
  IRBuilder<> builder(choice);
  builder.CreateCondBr(is_watching(builder), loop.getHeader(), blocks.front(),
                       MDBuilder(choice->getContext()).createUnlikelyBranchWeights());
  return SplitEdge(choice, loop.getHeader());
}

}  // namespace

void hoist_checks(Checks& checks, LoopAnalyses& analyses, Effects& effects) {
  Hoister(analyses, effects).hoist(checks);
}

WatchedBlocks blocks_in_loops(const LoopInfo& loops) {
  WatchedBlocks blocks;
  for (const Loop* loop : loops)
    for (BasicBlock* block : loop->blocks()) blocks[block] = &block->getParent()->getEntryBlock();
  return blocks;
}

LoopBlocks blocks_in_innermost_loops(const LoopInfo& loops) {
  LoopBlocks blocks;
  for (const Loop* loop : loops.getLoopsInPreorder())
    if (loop->isInnermost()) blocks.insert(loop->block_begin(), loop->block_end());
  return blocks;
}

WatchedBlocks copy_loops(Checks& checks, LoopAnalyses& analyses, Effects& effects,
                         function_ref<Value*(IRBuilderBase&)> is_watching) {
  SmallPtrSet<const Loop*, 8> have_checks;
  for (const Check& check : checks)
    for (Loop* loop = analyses.loops.getLoopFor(check.before->getParent()); loop; loop = loop->getParentLoop())
      have_checks.insert(loop);

  SmallVector<Loop*> chosen, pending(analyses.loops.begin(), analyses.loops.end());
  while (!pending.empty()) {
    Loop* loop = pending.pop_back_val();
    if (!have_checks.contains(loop)) continue;
    if (can_copy(*loop, effects) && preheader_of(*loop, analyses))
      chosen.push_back(loop);
    else
      append_range(pending, loop->getSubLoops());
  }
  if (chosen.empty()) return WatchedBlocks();
  // All is found before anything is copied, which outdates the analyses.
  close_loops(chosen, checks, analyses);
  const auto preheaders = map_to_vector(chosen, [](Loop* loop) { return loop->getLoopPreheader(); });

  WatchedBlocks watched;
  for (auto [loop, preheader] : zip(chosen, preheaders)) {
    BasicBlock* start = copy(*loop, is_watching, *preheader);
    for (BasicBlock* block : loop->blocks()) watched[block] = start;
  }
  return watched;
}

}  // namespace lambent::compiler::residency
