#include "backends/cpu/row.hpp"

#include "backends/cpu/own_math.hpp"
#include "backends/cpu/vector/cost.hpp"
#include "backends/cpu/vector/lockstep.hpp"
#include "backends/cpu/vector/normal_form.hpp"
#include "backends/cpu/vector/obstacles.hpp"
#include "backends/cpu/vector/plan.hpp"
#include "backends/cpu/vector/prefetch.hpp"
#include "backends/cpu/vector/private_arrays.hpp"
#include "backends/cpu/vector/widen.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/SaveAndRestore.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <numeric>

namespace lambent::compiler::cpu {
namespace {

using namespace llvm;

// No vectoriser takes its loop, whose own steps would cost as much as the item.
bool is_brief_update(const Function& item) {
  return item.getInstructionCount() <= tuning::max_unrolled_instructions &&
         any_of(instructions(item),
                [](const Instruction& each) { return getAtomicSyncScopeID(&each) == SyncScope::SingleThread; });
}

// 0 if it is not.
std::uint64_t fixed_value(const Value* length) {
  return isa<ConstantInt>(length) ? cast<ConstantInt>(length)->getZExtValue() : 0;
}

void emit_vectors(FunctionBuilder& builder, const Divergence& shapes, VectorUnit unit, const Plan& plan,
                  FunctionBuilder::Bounds bounds, Row::ArgumentsAt arguments_at) {
  Value* length = builder.emit_length(bounds);
  auto arguments = [&](Value* position) { return arguments_at(builder.emit_index(bounds, position)); };
  Value* whole = builder.getInt64(0);
  if (plan.has_unmasked_copy) {
    whole = builder.CreateAnd(length, -std::uint64_t{plan.width.items()});
    builder.emit_steps(builder.getInt64(0), whole, plan.width.items(), [&](Value* position) {
      builder.CreateCall(&widen(shapes, unit, plan.width, /*is_partial=*/false), arguments(position));
    });
  }
  if (whole == length) return;
  builder.emit_steps(whole, length, plan.width.lanes, [&](Value* position) {
    SmallVector<Value*> values = arguments(position);
    Value* count = builder.CreateBinaryIntrinsic(Intrinsic::umin, builder.CreateSub(length, position),
                                                 builder.getInt64(plan.width.lanes));
    values.push_back(builder.CreateTrunc(count, builder.getInt32Ty()));
    builder.CreateCall(&widen(shapes, unit, {plan.width.lanes, 1}, /*is_partial=*/true), values);
  });
}

}  // namespace

Row::Row(Function& item, ArrayRef<Shape> arguments, PassRunner& passes, MDNode* scalar_hints)
    : item_(item), scalar_hints_(scalar_hints) {
  ValueToValueMapTy copies;
  Function& model = *CloneFunction(&item, copies);
  inline_own_math(model, passes);
  private_bytes_ = lay_out_private_arrays(model);
  restore_extensions(model);
  normalize_control_flow(model, passes);
  shapes_.emplace(model, arguments);
  staged_ = stage_runs(*shapes_, arguments, passes);
  if (staged_) staged_shapes_.emplace(*staged_->function, arguments);
  // One for each item would be too many.
  for (Instruction& instruction : make_early_inc_range(instructions(item)))
    if (is_prefetch(instruction)) instruction.eraseFromParent();
}

void Row::expect_long_rows(const Interface& interface, PassRunner& passes, unsigned aligned_steps) {
  if (!find_obstacle(*shapes_) && shapes_->function().getInstructionCount() <= tuning::max_specialized_instructions)
    long_row_.emplace(*shapes_, interface, passes, aligned_steps);
}

std::optional<double> Row::cycles(VectorUnit unit, std::uint64_t length) const {
  return plan_vectors(*shapes_, unit, private_bytes_, length).cycles;
}

void Row::emit(FunctionBuilder& builder, const InstructionSet& set, FunctionBuilder::Bounds bounds,
               ArgumentsAt arguments_at) {
  if (!staged_ || !set.runs_masked_code) return emit_unstaged(builder, set, bounds, arguments_at);
  Value* length = builder.emit_length(bounds);
  Plan plan = plan_vectors(*staged_shapes_, set.unit, private_bytes_ + staged_->added_bytes, fixed_value(length));
  if (plan.why_not) return emit_unstaged(builder, set, bounds, arguments_at);
  if (is_minor_) plan.has_unmasked_copy = false;

  // Few rows, or short ones, would not repay it. Two items speak for each batch.
  builder.has_vector_code = true;
  builder.emit_pieces(length, builder.getInt64(tuning::staged_batch), [&](Value* first, Value* count) {
    Value* last = builder.CreateAdd(first, builder.CreateSub(count, builder.getInt64(1)));
    FunctionBuilder::Bounds batch{builder.emit_index(bounds, first), builder.emit_index(bounds, last),
                                  bounds.is_signed};
    Value* pays = builder.CreateICmpUGE(count, builder.getInt64(tuning::fewest_staged_items));
    for (Value* index : {batch.first, batch.last})
      if (staged_->probe)
        pays = builder.CreateAnd(pays, builder.CreateICmpUGE(builder.CreateCall(staged_->probe, arguments_at(index)),
                                                             builder.getInt64(tuning::shortest_staged_run)));
    builder.emit_if(
        pays, [&] { emit_vectors(builder, *staged_shapes_, set.unit, plan, batch, arguments_at); },
        [&] {
          SaveAndRestore<bool> minor(is_minor_, true);
          SaveAndRestore<Notes> unreported(notes_);
          emit_unstaged(builder, set, batch, arguments_at);
        });
  });
  notes_.widths.push_back(formatv("{0} x {1} lanes for {2}", plan.width.parts, plan.width.lanes, set.name));
  append_range(notes_.reasons, plan.slow_spots);
}

void Row::emit_unstaged(FunctionBuilder& builder, const InstructionSet& set, FunctionBuilder::Bounds bounds,
                        ArgumentsAt arguments_at) {
  auto one_by_one = [&] {
    builder.has_scalar_code = true;
    if (long_row_ && is_brief_update(item_)) return emit_in_runs(builder, bounds, arguments_at);
    builder.emit_loops(
        bounds, [&](ArrayRef<Value*> index) { builder.CreateCall(&item_, arguments_at(index[0])); }, scalar_hints_);
  };
  if (!set.runs_masked_code) return one_by_one();

  Value* length = builder.emit_length(bounds);
  Plan plan =
      plan_vectors(long_row_ ? long_row_->usual_shapes() : *shapes_, set.unit, private_bytes_, fixed_value(length));
  if (plan.why_not) {
    notes_.scalar_sets.push_back(set.name);
    notes_.reasons.push_back(*plan.why_not);
    return one_by_one();
  }
  // More items share each test of the borders, and the loop's own steps, which cost as much as a sum's.
  if (long_row_ && (long_row_->tests_its_index() || long_row_->has_totals) &&
      long_row_->usual_shapes().function().getInstructionCount() <= tuning::max_interleaved_instructions / 8 &&
      private_bytes_ == 0)
    plan.width.parts = std::max(plan.width.parts, std::min(tuning::max_parts, 64 / plan.width.lanes));
  // Only whole lines are written past the cache.
  if (long_row_ && plan.has_unmasked_copy && private_bytes_ == 0)
    plan.width.parts = std::max(plan.width.parts, std::min(2U, long_row_->items_in_a_line() / plan.width.lanes));
  if (is_minor_) {
    plan.has_unmasked_copy = false;
    plan.width.parts = 1;
  }
  notes_.widths.push_back(formatv("{0} x {1} lanes for {2}", plan.width.parts, plan.width.lanes, set.name));
  append_range(notes_.reasons, plan.slow_spots);

  if (long_row_ && !is_minor_ && (plan.has_unmasked_copy || has_interior()))
    long_row_->emit(builder, set.unit, plan.width, length,
                    [&](Value* position) { return arguments_at(builder.emit_index(bounds, position)); });
  else
    emit_vectors(builder, *shapes_, set.unit, plan, bounds, arguments_at);
  builder.has_vector_code = true;
}

void Row::emit_in_runs(FunctionBuilder& builder, FunctionBuilder::Bounds bounds, ArgumentsAt arguments_at) {
  Value* length = builder.emit_length(bounds);
  auto advanced = [&](Value* index, Value* steps) {
    return builder.emit_index({index, nullptr, bounds.is_signed}, steps);
  };
  // The runs are for the usual outcome of the tests on parameters, which the optimiser then takes out of them.
  BasicBlock* rest = builder.add_block("rest");
  PHINode* done = PHINode::Create(length->getType(), 2, "done", rest);
  SmallVector<Value*> arguments = arguments_at(bounds.first);
  for (BasicBlock& block : item_) {
    auto* branch = dyn_cast<BranchInst>(block.getTerminator());
    auto* test = branch && branch->isConditional() ? dyn_cast<ICmpInst>(branch->getCondition()) : nullptr;
    auto* parameter = test && isa<Constant>(test->getOperand(1)) ? dyn_cast<Argument>(test->getOperand(0)) : nullptr;
    if (!parameter || parameter == std::prev(item_.arg_end()) ||
        is_rare(*branch->getSuccessor(0)) == is_rare(*branch->getSuccessor(1)))
      continue;
    Value* holds = builder.CreateICmp(test->getPredicate(), arguments[parameter->getArgNo()], test->getOperand(1));
    BasicBlock* usual = builder.add_block("usual");
    done->addIncoming(builder.getInt64(0), builder.GetInsertBlock());
    is_rare(*branch->getSuccessor(1)) ? builder.CreateCondBr(holds, usual, rest)
                                      : builder.CreateCondBr(holds, rest, usual);
    builder.SetInsertPoint(usual);
  }
  Value* whole = builder.CreateAnd(length, -std::uint64_t{tuning::unrolled_items});
  builder.emit_steps(builder.getInt64(0), whole, tuning::unrolled_items, [&](Value* position) {
    Value* first = advanced(bounds.first, position);
    long_row_->emit_prefetches_for_run(builder, tuning::unrolled_items, arguments_at(first));
    for (unsigned item = 0; item < tuning::unrolled_items; ++item)
      builder.CreateCall(&item_, arguments_at(advanced(first, builder.getInt64(item))));
  });
  done->addIncoming(whole, builder.GetInsertBlock());
  builder.CreateBr(rest);
  builder.SetInsertPoint(rest);
  builder.emit_steps(done, length, 1, [&](Value* position) {
    builder.CreateCall(&item_, arguments_at(advanced(bounds.first, position)));
  });
}

bool Row::emit_in_lockstep(FunctionBuilder& builder, const InstructionSet& set, unsigned rows, unsigned length,
                           function_ref<SmallVector<Value*>(Value* row)> arguments_at) {
  unsigned size = shapes_->function().getInstructionCount();
  if (!set.runs_masked_code || !is_straight(shapes_->function()) || size < tuning::short_chain) return false;
  Plan plan = plan_vectors(*shapes_, set.unit, private_bytes_, length);
  unsigned count = std::gcd(rows, tuning::max_parts / plan.width.parts);
  if (plan.why_not || plan.width.items() != length || count == 1 || private_bytes_ != 0 ||
      size * count * plan.width.parts > tuning::max_interleaved_instructions)
    return false;
  Function& one = widen(*shapes_, set.unit, plan.width, /*is_partial=*/false);
  if (!is_straight(one)) return false;
  builder.has_vector_code = true;

  notes_.widths.push_back(
      formatv("{0} rows of {1} x {2} lanes for {3}", count, plan.width.parts, plan.width.lanes, set.name));
  append_range(notes_.reasons, plan.slow_spots);
  builder.emit_steps(builder.getInt64(0), builder.getInt64(rows), count, [&](Value* first) {
    SmallVector<Value*> arguments;
    for (unsigned row = 0; row < count; ++row)
      append_range(arguments, arguments_at(builder.CreateNSWAdd(builder.CreateTrunc(first, builder.getInt32Ty()),
                                                                builder.getInt32(row))));
    builder.CreateCall(&run_in_lockstep(one, count), arguments);
  });
  return true;
}

void Row::report(Report& report, StringRef subject, unsigned line_tag) const {
  if (!notes_.widths.empty())
    report.emplace_back(formatv("{0} is vectorised across items: {1}", subject, join(notes_.widths, ", ")), line_tag);
  if (!notes_.scalar_sets.empty())
    report.emplace_back(
        formatv("{0} is not vectorised across items for {1}", subject, join(notes_.scalar_sets, " and ")), line_tag);
  for (auto [position, reason] : enumerate(notes_.reasons))
    if (!is_contained(ArrayRef(notes_.reasons).take_front(position), reason)) report.push_back(reason);
}

}  // namespace lambent::compiler::cpu
