#include "optimize/flat_index.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace lambent::compiler {
namespace {

using namespace llvm;
using namespace PatternMatch;

constexpr unsigned added_arguments = 7;

auto m_Index(const Argument* index) {
  return m_CombineOr(m_ZExtOrSExtOrSelf(m_Specific(index)), m_Trunc(m_Specific(index)));
}

// Of the index, if the instruction is a quotient or a remainder.
Value* divisor_of(const Instruction& instruction, const Argument* index) {
  const APInt* shift = nullptr;
  if (!instruction.getType()->isIntegerTy(32) && !instruction.getType()->isIntegerTy(64)) return nullptr;
  if (match(&instruction, m_Shr(m_Index(index), m_APInt(shift))) && shift->ult(31))
    return ConstantInt::get(instruction.getType(), 1U << shift->getZExtValue());
  return instruction.isIntDivRem() && match(instruction.getOperand(0), m_Index(index)) ? instruction.getOperand(1)
                                                                                       : nullptr;
}

// An index over three dimensions has two quotients, and one remainder.
Value* find_row_length(Function& item, function_ref<bool(const Instruction&)> is_known) {
  const Argument* index = item.getArg(item.arg_size() - 1);
  SmallPtrSet<const Value*, 16> moving{index};
  for (SmallVector<const Value*> left{index}; !left.empty();)
    for (const User* user : left.pop_back_val()->users())
      if (moving.insert(user).second) left.push_back(user);
  SmallVector<Value*> of_quotients, of_remainders;
  for (Instruction& instruction : instructions(item)) {
    Value* divisor = divisor_of(instruction, index);
    if (!divisor || moving.contains(divisor) || (isa<Instruction>(divisor) && !is_known(*cast<Instruction>(divisor))) ||
        (isa<ConstantInt>(divisor) && cast<ConstantInt>(divisor)->getSExtValue() < shortest_row))
      continue;
    (match(&instruction, m_IRem(m_Value(), m_Value())) ? of_remainders : of_quotients).push_back(divisor);
    // LLVM writes `i / n * n` so.
    if (any_of(instruction.users(),
               [&](User* user) { return match(user, m_Sub(m_Index(index), m_Specific(&instruction))); }))
      of_quotients.push_back(divisor);
  }
  const auto* of_both = find_if(of_quotients, [&](Value* divisor) { return is_contained(of_remainders, divisor); });
  return of_both != of_quotients.end() ? *of_both : of_quotients.empty() ? nullptr : of_quotients.front();
}

}  // namespace

std::optional<Unflattened> unflatten(Function& item, function_ref<bool(const Instruction&)> is_known,
                                     PassRunner& passes) {
  // An index always has a value.
  for (User* user : to_vector(item.getArg(item.arg_size() - 1)->users()))
    if (isa<FreezeInst>(user)) user->replaceAllUsesWith(user->getOperand(0));
  Value* length = find_row_length(item, is_known);
  if (!length) return std::nullopt;
  Argument* index = item.getArg(item.arg_size() - 1);
  auto* type = cast<IntegerType>(length->getType());
  SmallVector<Type*> types(item.getFunctionType()->params().drop_back());
  types.append(added_arguments, type);
  Function& plane = *Function::Create(FunctionType::get(item.getReturnType(), types, false), Function::InternalLinkage,
                                      "unflattened", item.getParent());
  auto added = [&](unsigned number) { return plane.getArg(index->getArgNo() + number); };
  Argument *y = added(5), *x = added(6);
  Value* n = isa<Constant>(length) ? length : added(0);

  IRBuilder<> builder(BasicBlock::Create(item.getContext(), "start", &plane));
  Value* flat = builder.CreateAdd(builder.CreateMul(y, n, "", true, true), x, "flat", true, true);
  ValueToValueMapTy copies;
  for (auto [original, argument] : zip(drop_end(item.args()), plane.args())) copies[&original] = &argument;
  copies[index] = builder.CreateZExtOrTrunc(flat, index->getType());
  SmallVector<ReturnInst*> returns;
  CloneFunctionInto(&plane, &item, copies, CloneFunctionChangeType::LocalChangesOnly, returns);
  APInt zero = APInt::getZero(type->getBitWidth()), limit = APInt::getSignedMinValue(type->getBitWidth());
  y->addAttr(Attribute::get(item.getContext(), Attribute::Range, ConstantRange(zero, limit)));
  if (const auto* constant = dyn_cast<ConstantInt>(length)) limit = constant->getValue();
  x->addAttr(Attribute::get(item.getContext(), Attribute::Range, ConstantRange(zero, limit)));

  for (Instruction& instruction : instructions(item))
    if (divisor_of(instruction, index) == length)
      copies[&instruction]->replaceAllUsesWith(match(&instruction, m_IRem(m_Value(), m_Value())) ? x : y);
    else if (instruction.getType() == type && match(&instruction, m_Index(index)))
      copies[&instruction]->replaceAllUsesWith(flat);
  if (!isa<Constant>(length)) copies[length]->replaceAllUsesWith(n);

  auto* body = cast<BasicBlock>(copies[&item.getEntryBlock()]);
  BasicBlock* outside = BasicBlock::Create(item.getContext(), "outside", &plane);
  ReturnInst::Create(item.getContext(), outside);
  auto is_in_order = [&](Value* low_y, Value* low_x, Value* high_y, Value* high_x) {
    Value* is_earlier_row = builder.CreateICmpSLT(low_y, high_y);
    return builder.CreateOr(is_earlier_row, builder.CreateICmpSLE(low_x, high_x));
  };
  Value* has_begun = is_in_order(added(1), added(2), y, x);
  builder.CreateCondBr(builder.CreateAnd(has_begun, is_in_order(y, x, added(3), added(4))), body, outside);
  for (Instruction& variable : make_early_inc_range(*body))
    if (isa<AllocaInst>(variable)) variable.moveBefore(&plane.getEntryBlock().front());
  passes.run(plane, "early-cse,combine,adce");
  return Unflattened{&plane, length};
}

}  // namespace lambent::compiler
