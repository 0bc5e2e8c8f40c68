#include "backends/opencl/source/c_types.hpp"

#include "backends/opencl/lower/builtins.hpp"

#include <llvm/ADT/EquivalenceClasses.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/IR/InstIterator.h>

namespace lambent::compiler::opencl {
namespace {

using namespace llvm;
using Families = EquivalenceClasses<const Value*>;

bool has_sign(const Type* type) { return type->isIntegerTy() && !type->isIntegerTy(1); }

struct Access {
  const Value* address;
  const Value* element;
  bool writes;
};

std::optional<Access> access_of(const Instruction& instruction) {
  if (const auto* store = dyn_cast<StoreInst>(&instruction))
    return Access{store->getPointerOperand(), store->getValueOperand(), true};
  if (isa<LoadInst>(instruction)) return Access{instruction.getOperand(0), &instruction, false};
  if (isa<CallInst>(instruction) && instruction.getNumOperands() > 1 &&
      instruction.getOperand(0)->getType()->isPointerTy())
    return Access{instruction.getOperand(0), &instruction, true};
  return std::nullopt;
}

// Joins the result and the operands of one type, among the types that `is_wanted` picks.
void join_operands(const Function& function, Families& families, function_ref<bool(const Type*)> is_wanted) {
  for (const Instruction& instruction : instructions(function)) {
    const Value* first = is_wanted(instruction.getType()) ? &instruction : nullptr;
    for (const Use& operand : instruction.operands()) {
      if (isa<Constant>(operand) || !is_wanted(operand->getType()) ||
          (instruction.isShift() && operand.getOperandNo() == 1))
        continue;
      if (!first) first = operand;
      if (first->getType() == operand->getType()) families.unionSets(first, operand);
    }
  }
}

const Value* leader_of(Families& families, const Value* value) { return families.getOrInsertLeaderValue(value); }

struct Memory {
  MapVector<Type*, unsigned> accesses;
  bool is_written = false;

  Type* commonest(LLVMContext& context) const {
    return accesses.empty() ? Type::getInt8Ty(context) : max_element(accesses, less_second())->first;
  }
};

}  // namespace

CType CType::of(Type* number, bool is_signed) { return {number, is_signed || !has_sign(number), std::nullopt, false}; }

std::string CType::name() const {
  if (space) return std::string(qualifier_of(*space)) + (is_const ? "const " : "") + element().name() + "*";
  if (number->isFloatingPointTy()) return number->isFloatTy() ? "float" : "double";
  if (number->isIntegerTy(1)) return "bool";
  constexpr const char* names[] = {"char", "short", "int", "long"};
  return std::string(is_signed ? "" : "u") + names[Log2_32(element_size())];
}

std::optional<bool> required_signedness(const Instruction& instruction) {
  if (const auto* comparison = dyn_cast<ICmpInst>(&instruction))
    return comparison->isEquality() ? std::nullopt : std::optional(comparison->isSigned());
  if (std::optional<Builtin> builtin = builtin_of(instruction))
    return builtin->sign == Sign::either ? std::nullopt : std::optional(builtin->sign == Sign::is_signed);
  switch (instruction.getOpcode()) {
    case Instruction::Add:
    case Instruction::Sub:
    case Instruction::Mul:
    case Instruction::Shl:
      if (!instruction.hasNoSignedWrap()) return false;
      return instruction.hasNoUnsignedWrap() ? std::nullopt : std::optional(true);
    case Instruction::ZExt:
    case Instruction::UIToFP: return instruction.hasNonNeg() ? std::nullopt : std::optional(false);
    case Instruction::AShr:
    case Instruction::FPToSI:
    case Instruction::SDiv:
    case Instruction::SExt:
    case Instruction::SIToFP:
    case Instruction::SRem: return true;
    case Instruction::FPToUI:
    case Instruction::LShr:
    case Instruction::UDiv:
    case Instruction::URem: return false;
    default: return std::nullopt;
  }
}

CTypes::CTypes(const Function& function, ArrayRef<const Value*> written) {
  Families families;
  join_operands(function, families, [](const Type* type) { return type->isPointerTy(); });
  DenseMap<const Value*, Memory> memories;
  for (const Value* parameter : written) memories[leader_of(families, parameter)].is_written = true;
  SmallVector<Access> accesses;
  for (const Instruction& instruction : instructions(function))
    if (std::optional<Access> access = access_of(instruction)) accesses.push_back(*access);
  for (const Access& access : accesses) {
    Memory& memory = memories[leader_of(families, access.address)];
    ++memory.accesses[access.element->getType()];
    memory.is_written |= access.writes;
  }

  // A family of pointers takes the sign of the integers that pass through it.
  Families signs;
  join_operands(function, signs, has_sign);
  for (const Access& access : accesses) {
    const Value* pointers = leader_of(families, access.address);
    if (!isa<Constant>(access.element) &&
        access.element->getType() == memories[pointers].commonest(function.getContext()))
      signs.unionSets(pointers, access.element);
  }
  DenseMap<const Value*, int> votes;
  for (const Instruction& instruction : instructions(function))
    if (std::optional<bool> is_signed = required_signedness(instruction))
      votes[leader_of(signs, isa<FPToSIInst, FPToUIInst>(instruction) ? &instruction : instruction.getOperand(0))] +=
          *is_signed ? 1 : -1;

  auto choose = [&](const Value& value) {
    bool is_pointer = value.getType()->isPointerTy();
    const Value* voter = is_pointer ? leader_of(families, &value) : &value;
    Type* number = is_pointer ? memories[voter].commonest(function.getContext()) : value.getType();
    int vote = votes.lookup(leader_of(signs, voter));
    CType type = CType::of(number, vote == 0 ? number->getPrimitiveSizeInBits() >= 32 : vote > 0);
    if (is_pointer) {
      type.space = value.getType()->getPointerAddressSpace();
      type.is_const = type.space == global_space && !memories[voter].is_written;
    }
    types_[&value] = type;
  };
  for_each(function.args(), choose);
  for_each(instructions(function), choose);
}

CType CTypes::of(const Value* value) const {
  if (auto found = types_.find(value); found != types_.end()) return found->second;
  Type* type = value->getType();
  if (!type->isPointerTy()) return CType::of(type, true);
  return {Type::getInt8Ty(type->getContext()), false, type->getPointerAddressSpace(), false};
}

}  // namespace lambent::compiler::opencl
