#include "cpu/row.hpp"

#include "cpu/own_math.hpp"
#include "cpu/vector/normal_form.hpp"
#include "cpu/vector/plan.hpp"
#include "cpu/vector/private_arrays.hpp"
#include "cpu/vector/widen.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace lambent::compiler::cpu {
namespace {

using namespace llvm;

// Calls `body` for the positions from `first` up to `end`, `step` apart.
void emit_steps(FunctionBuilder& builder, Value* first, Value* end, unsigned step, function_ref<void(Value*)> body) {
  BasicBlock* before = builder.GetInsertBlock();
  BasicBlock* loop = builder.add_block("vectors");
  BasicBlock* after = builder.add_block("vectors_done");
  builder.CreateCondBr(builder.CreateICmpULT(first, end), loop, after);
  builder.SetInsertPoint(loop);
  PHINode* position = builder.CreatePHI(first->getType(), 2, "position");
  body(position);
  Value* next = builder.CreateNUWAdd(position, builder.getInt64(step));
  position->addIncoming(first, before);
  position->addIncoming(next, builder.GetInsertBlock());
  builder.CreateCondBr(builder.CreateICmpULT(next, end), loop, after);
  builder.SetInsertPoint(after);
}

}  // namespace

Row::Row(Function& item, ArrayRef<Shape> arguments, PassRunner& passes, MDNode* scalar_hints)
    : item_(item), scalar_hints_(scalar_hints) {
  ValueToValueMapTy copies;
  Function& model = *CloneFunction(&item, copies);
  inline_own_math(model, passes);
  private_bytes_ = lay_out_private_arrays(model);
  normalize_control_flow(model, passes);
  shapes_.emplace(model, arguments);
}

bool Row::emit(FunctionBuilder& builder, const InstructionSet& set, FunctionBuilder::Bounds bounds,
               ArgumentsAt arguments_at) {
  auto one_by_one = [&] {
    builder.emit_loops(
        bounds, [&](ArrayRef<Value*> index) { builder.CreateCall(&item_, arguments_at(index[0])); }, scalar_hints_);
    return false;
  };
  if (!set.runs_masked_code()) return one_by_one();

  Value* span = builder.CreateZExt(builder.CreateSub(bounds.last, bounds.first), builder.getInt64Ty());
  Value* length = builder.CreateAdd(span, builder.getInt64(1), "length");
  std::uint64_t fixed_length = isa<ConstantInt>(length) ? cast<ConstantInt>(length)->getZExtValue() : 0;
  Plan plan = plan_vectors(*shapes_, set.unit, private_bytes_, fixed_length);
  if (plan.why_not) {
    scalar_sets_.push_back(set.name);
    reasons_.push_back(*plan.why_not);
    return one_by_one();
  }
  widths_.push_back(formatv("{0} x {1} lanes for {2}", plan.width.parts, plan.width.lanes, set.name));
  append_range(reasons_, plan.slow_spots);

  auto arguments = [&](Value* position) {
    return arguments_at(builder.CreateAdd(bounds.first, builder.CreateTrunc(position, bounds.first->getType()), "index",
                                          /*HasNUW=*/true, bounds.is_signed));
  };
  Value* whole = builder.getInt64(0);
  if (plan.has_unmasked_copy) {
    whole = builder.CreateAnd(length, -std::uint64_t{plan.width.items()});
    emit_steps(builder, builder.getInt64(0), whole, plan.width.items(), [&](Value* position) {
      builder.CreateCall(&widen(*shapes_, set.unit, plan.width, /*is_partial=*/false), arguments(position));
    });
  }
  if (whole == length) return true;
  emit_steps(builder, whole, length, plan.width.lanes, [&](Value* position) {
    SmallVector<Value*> values = arguments(position);
    Value* count = builder.CreateBinaryIntrinsic(Intrinsic::umin, builder.CreateSub(length, position),
                                                 builder.getInt64(plan.width.lanes));
    values.push_back(builder.CreateTrunc(count, builder.getInt32Ty()));
    builder.CreateCall(&widen(*shapes_, set.unit, {plan.width.lanes, 1}, /*is_partial=*/true), values);
  });
  return true;
}

void Row::report(Report& report, StringRef subject, unsigned line_tag) const {
  if (!widths_.empty())
    report.emplace_back(formatv("{0} is vectorised across items: {1}", subject, join(widths_, ", ")), line_tag);
  if (!scalar_sets_.empty())
    report.emplace_back(formatv("{0} is not vectorised across items for {1}", subject, join(scalar_sets_, " and ")),
                        line_tag);
  for (auto [position, reason] : enumerate(reasons_))
    if (!is_contained(ArrayRef(reasons_).take_front(position), reason)) report.push_back(reason);
}

}  // namespace lambent::compiler::cpu
