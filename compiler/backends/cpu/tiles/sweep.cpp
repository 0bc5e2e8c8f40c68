#include "backends/cpu/tiles/sweep.hpp"

#include "analysis/running_ahead.hpp"
#include "backends/cpu/tiles/tuning.hpp"
#include "backends/cpu/vector/memory.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/FormatVariadic.h>

namespace lambent::compiler::cpu {
namespace {

using namespace llvm;

bool takes_long_strides(Instruction& load, ScalarEvolution& evolution) {
  auto is_long_stride = [&](const SCEV* part) {
    const auto* moving = dyn_cast<SCEVAddRecExpr>(part);
    const auto* stride = moving ? dyn_cast<SCEVConstant>(moving->getOperand(1)) : nullptr;
    return moving && (!stride || stride->getAPInt().abs().uge(tuning::far_stride));
  };
  return isa<LoadInst>(load) && SCEVExprContains(evolution.getSCEV(load.getOperand(0)), is_long_stride);
}

// The item up to the loop's end, with only some of its steps.
std::unique_ptr<Row> make_piece(const TiledItem& item, Axes axes, const ItemLoop& loop, ArrayRef<Slot> slots) {
  Phase piece(item, axes, "some_steps");
  piece.copy_item();
  BasicBlock &before = piece.copy_of(*loop.before), &body = piece.copy_of(*loop.body);
  piece.SetInsertPoint(&keep_only_before(*piece.copy_of(*loop.after).getFirstNonPHI()));
  for (const Slot& slot : slots) slot.table.store(piece, piece.copy_of(slot.last), slot.address(piece));

  piece.SetInsertPoint(before.getTerminator());
  auto copy_of = [&](Value* original) { return piece.copy_of(original); };
  for (PHINode& variable : loop.body->phis())
    if (loop.counters.contains(&variable))
      piece.copy_of(variable).setIncomingValueForBlock(
          &before, loop.counters.emit(piece, &variable, piece.get(Phase::first_step), copy_of));
  Value* is_first = piece.CreateIsNull(piece.get(Phase::first_step));
  for (const Slot& slot : slots)
    if (slot.first)
      cast<PHINode>(copy_of(slot.in_loop))
          ->setIncomingValueForBlock(
              &before, piece.CreateSelect(is_first, copy_of(slot.first), slot.table.load(piece, slot.address(piece))));

  auto* exit = cast<BranchInst>(body.getTerminator());
  PHINode* done = PHINode::Create(piece.getInt64Ty(), 2, "done", body.begin());
  piece.SetInsertPoint(exit);
  Value* next = piece.CreateNUWAdd(done, piece.getInt64(1));
  done->addIncoming(piece.getInt64(0), &before);
  done->addIncoming(next, &body);
  exit->setCondition(piece.CreateICmp(exit->getSuccessor(0) == &body ? CmpInst::ICMP_NE : CmpInst::ICMP_EQ, next,
                                      piece.get(Phase::steps)));
  return piece.finish();
}

class Sweep final : public Tiling {
 public:
  Sweep(const TiledItem& item, const ItemLoop& loop, MutableArrayRef<Slot> slots)
      : loop_(loop), axes_{std::nullopt, item.dimensions - 1} {
    Workspace workspace;
    for (Slot& slot : slots) slot.table = workspace.add(slot.type(), 1, tuning::sweep_columns);
    needs_.workspace_bytes = workspace.bytes();
    needs_.extents[axes_.across] = tuning::sweep_columns;
    piece_ = make_piece(item, axes_, loop, slots);
    last_ = make_last_phase(item, axes_, loop, slots);
  }

  bool has_no_gather() const {
    const Divergence& shapes = piece_->shapes();
    return none_of(instructions(shapes.function()), [&](const Instruction& each) {
      return is_scattered(each, shapes) && shapes.schedule().loops().getLoopFor(each.getParent());
    });
  }

  // A count beyond all reason is that of a loop which no item gets to.
  Value* emit_test(FunctionBuilder& builder, ArrayRef<Value*> parameters, Box box) override {
    Value* steps = emit_steps(builder, loop_, parameters);
    return builder.CreateAnd({builder.CreateICmpUGE(steps, builder.getInt64(tuning::fewest_sweep_steps)),
                              builder.CreateICmpULE(steps, builder.getInt64(tuning::most_sweep_steps)),
                              emit_reaches(builder, box.back(), tuning::fewest_sweep_columns)});
  }

  void emit(FunctionBuilder& builder, const InstructionSet& set, ArrayRef<Value*> parameters, Box box) override {
    Value* steps = emit_steps(builder, loop_, parameters);
    emit_tiles(builder, set, parameters, box, axes_, needs_, [&](Tile& tile) {
      builder.emit_pieces(steps, builder.getInt64(tuning::sweep_steps), [&](Value* first, Value* count) {
        Tile piece = tile;
        piece.first_step = first;
        piece.steps = count;
        piece.emit_all(*piece_);
      });
      tile.emit_all(*last_);
    });
  }

  detail::cpu_tiles needs() const override { return needs_; }

  void report(Report& report) const override {
    report.emplace_back(
        formatv("this loop goes down columns, so a row of items takes {0} steps at a time", tuning::sweep_steps),
        loop_.body->getTerminator());
    piece_->report(report, "the kernel");
  }

 private:
  ItemLoop loop_;
  Axes axes_;
  detail::cpu_tiles needs_{0, {1, 1, 1}};
  std::unique_ptr<Row> piece_, last_;
};

}  // namespace

std::unique_ptr<Tiling> tile_sweep(const TiledItem& item, const ItemLoop& loop, LoopAnalyses& analyses) {
  auto goes_down_a_column = [&](Instruction& load) {
    return (loop.sources_of(&load) >> (item.dimensions - 1) & 1) != 0 && takes_long_strides(load, analyses.evolution);
  };
  SmallVector<Slot> slots = slots_of(loop);
  // All that comes before the loop is repeated for each piece.
  if (none_of(*loop.body, goes_down_a_column) || !can_detach(loop, slots) ||
      any_of(inverse_depth_first(loop.before), [&](BasicBlock* block) { return analyses.loops.getLoopFor(block); }))
    return nullptr;
  auto sweep = std::make_unique<Sweep>(item, loop, slots);
  return sweep->has_no_gather() ? std::move(sweep) : nullptr;
}

}  // namespace lambent::compiler::cpu
