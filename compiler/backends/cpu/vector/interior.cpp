#include "backends/cpu/vector/interior.hpp"

#include "backends/cpu/vector/normal_form.hpp"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace lambent::compiler::cpu {
namespace {

using namespace llvm;

// Computes an item's values as they are at the first step of the borders' loops, or at the last.
EntryEvaluator at_step(bool is_last, IRBuilder<>& builder, ArrayRef<Value*> arguments, ArrayRef<Border> borders) {
  EntryEvaluator evaluate(builder, arguments);
  SmallPtrSet<const CountedLoop*, 2> seen;
  for (const Border& border : borders)
    if (border.loop && seen.insert(border.loop).second) border.loop->go_to_step(is_last, builder, evaluate);
  return evaluate;
}

Function& copy_with_first_index(Function& item, ValueToValueMapTy& copies) {
  SmallVector<Type*> types(item.getFunctionType()->params());
  types.push_back(item.getArg(item.arg_size() - 1)->getType());
  Function& copy = *Function::Create(FunctionType::get(item.getReturnType(), types, false), Function::InternalLinkage,
                                     "interior", item.getParent());
  for (auto [original, argument] : zip(item.args(), copy.args())) copies[&original] = &argument;
  SmallVector<ReturnInst*> returns;
  CloneFunctionInto(&copy, &item, copies, CloneFunctionChangeType::LocalChangesOnly, returns);
  return copy;
}

Function& build_interior(Function& item, const Borders& borders, PassRunner& passes) {
  ValueToValueMapTy copies;
  Function& interior = copy_with_first_index(item, copies);
  auto arguments = to_vector_of<Value*>(make_pointer_range(interior.args()));
  arguments.erase(arguments.end() - 2);
  IRBuilder<> start(&*interior.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  EntryEvaluator at_first = at_step(/*is_last=*/false, start, arguments, borders.all);

  for (const CountedLoop* loop : borders.even_loops) loop->count_from_zero(copies);
  for (const Border& border : borders.all) {
    auto& copy = cast<Instruction>(*copies[border.instruction]);
    Value* moving = copies[border.moving];
    Value* replacement = moving;
    if (border.bound_moves) {
      replacement = at_first(border.instruction);
      if (isa<MinMaxIntrinsic>(copy))
        replacement = IRBuilder<>(&copy).CreateSelect(start.CreateICmpEQ(replacement, at_first(border.moving)), moving,
                                                      copies[border.bound]);
    } else if (border.is_equality()) {
      replacement = start.getInt1(cast<ICmpInst>(copy).getPredicate() == CmpInst::ICMP_NE);
    } else if (border.is_remainder()) {
      Value* first = at_first(border.moving);
      Value* multiple = start.CreateSub(first, at_first(border.instruction));
      replacement = IRBuilder<>(&copy).CreateSub(moving, multiple, "", !border.is_signed(), border.is_signed());
    } else if (isa<CastInst>(copy)) {
      auto widened = [&](unsigned from_end) {
        return start.CreateZExt(interior.getArg(interior.arg_size() - from_end), copy.getType());
      };
      Value* steps = start.CreateMul(start.CreateSub(widened(2), widened(1)), start.getInt64(border.stride));
      replacement = start.CreateAdd(at_first(border.instruction), steps);
    } else if (!isa<MinMaxIntrinsic>(copy)) {
      replacement = at_first(border.instruction);
    }
    copy.replaceAllUsesWith(replacement);
  }
  passes.run(interior, "instsimplify,simplifycfg,adce");
  normalize_control_flow(interior, passes);
  return interior;
}

// Each kind of border is monotonic until its operand wraps, so its least and its greatest value speak for all.
Value* emit_is_clear(IRBuilder<>& builder, const Border& border, EntryEvaluator& low, EntryEvaluator& high) {
  Instruction& instruction = *border.instruction;
  Value *least = low(border.moving), *most = high(border.moving), *bound = low(border.bound);
  const CmpInst::Predicate less = border.is_signed() ? CmpInst::ICMP_SLT : CmpInst::ICMP_ULT;
  Value* ascends = builder.CreateICmp(less, least, most);
  if (border.bound_moves) return builder.CreateAnd(ascends, builder.CreateICmp(less, bound, high(border.bound)));
  if (border.is_equality()) {
    Value* distance = builder.CreateSub(bound, least);
    return builder.CreateICmpUGT(distance, builder.CreateSub(most, least));
  }
  if (isa<CastInst>(instruction)) return ascends;
  Value *at_least = low(&instruction), *at_most = high(&instruction);
  if (border.is_remainder()) {
    at_least = builder.CreateSub(least, at_least);
    at_most = builder.CreateSub(most, at_most);
  }
  if (!isa<MinMaxIntrinsic>(instruction)) return builder.CreateAnd(ascends, builder.CreateICmpEQ(at_least, at_most));
  bool is_lower_bound = ICmpInst::isGT(cast<MinMaxIntrinsic>(instruction).getPredicate());
  return builder.CreateAnd(
      ascends, is_lower_bound ? builder.CreateICmpEQ(at_least, least) : builder.CreateICmpEQ(at_most, most));
}

}  // namespace

Interior::Interior(const Divergence& item, PassRunner& passes) {
  // To count loops adds instructions, and the item must stay as it is.
  std::optional<Divergence> counted;
  if (ValueToValueMapTy copies; may_have_borders_in_loops(item)) {
    Function& copy = *CloneFunction(&item.function(), copies);
    loops_ = find_counted_loops(copy);
    counted.emplace(copy, shapes_along(copy));
  }
  const Divergence& model = counted ? *counted : item;
  const Borders borders = find_borders(model, loops_);
  if (borders.all.empty() && borders.even_loops.empty()) return;
  borders_ = borders.all;
  Function& interior = build_interior(model.function(), borders, passes);
  shapes_.emplace(interior, shapes_along(interior, /*from_end=*/2));
}

bool Interior::has_more_than_wraps() const {
  return any_of(borders_, [](const Border& border) { return !isa<CastInst>(border.instruction); });
}

bool Interior::has_borders_in_loops() const { return any_of(borders_, std::mem_fn(&Border::loop)); }

Value* Interior::emit_row_test(IRBuilder<>& builder, ArrayRef<Value*> arguments, unsigned items) const {
  EntryEvaluator evaluate(builder, arguments);
  Value* is_worthwhile = builder.getTrue();
  for (const Border& border : borders_)
    if (border.instruction->isIntDivRem()) {
      Value* two_vectors = ConstantInt::get(border.bound->getType(), 2 * std::abs(border.stride) * items);
      is_worthwhile = builder.CreateAnd(builder.CreateICmpSGE(evaluate(border.bound), two_vectors), is_worthwhile);
    }
  return is_worthwhile;
}

Value* Interior::emit_test(IRBuilder<>& builder, ArrayRef<Value*> first, ArrayRef<Value*> last) const {
  // For the first item and the last, at the first step and the last.
  SmallVector<EntryEvaluator, 0> corners;
  for (ArrayRef<Value*> item : {first, last})
    for (const bool is_last : {false, true}) corners.push_back(at_step(is_last, builder, item, borders_));
  Value* is_clear = builder.getTrue();
  auto require = [&](Value* condition) { is_clear = builder.CreateAnd(condition, is_clear); };
  for (const Border& border : borders_) {
    auto corner = [&](bool is_high) -> EntryEvaluator& {
      return corners[2 * unsigned((border.stride > 0) == is_high) + (border.loop && (border.per_step > 0) == is_high)];
    };
    require(emit_is_clear(builder, border, corner(false), corner(true)));
    if (!border.loop) continue;
    Value* repeats = corner(false)(border.loop->repeats);
    require(builder.CreateICmpEQ(repeats, corner(true)(border.loop->repeats)));
    require(
        builder.CreateICmpULT(builder.CreateZExt(repeats, builder.getInt64Ty()), builder.getInt64(max_border_steps)));
  }
  for (EntryEvaluator& corner : corners) require(corner.is_exact());
  return is_clear;
}

}  // namespace lambent::compiler::cpu
