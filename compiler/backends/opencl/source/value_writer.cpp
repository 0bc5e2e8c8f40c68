#include "backends/opencl/source/value_writer.hpp"

#include "backends/opencl/lower/builtins.hpp"

#include <llvm/IR/PatternMatch.h>

namespace lambent::compiler::opencl {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

StringRef symbol_of(unsigned opcode) {
  switch (opcode) {
    case Instruction::Add:
    case Instruction::FAdd: return "+";
    case Instruction::Sub:
    case Instruction::FSub: return "-";
    case Instruction::Mul:
    case Instruction::FMul: return "*";
    case Instruction::SRem:
    case Instruction::URem: return "%";
    case Instruction::Shl: return "<<";
    case Instruction::AShr:
    case Instruction::LShr: return ">>";
    case Instruction::And: return "&";
    case Instruction::Or: return "|";
    case Instruction::Xor: return "^";
    default: return "/";
  }
}

// C computes with int instead of these, so a result must be cut back to size.
bool is_promoted(const CType& type) { return !type.space && type.number->isIntegerTy() && type.element_size() < 4; }

Expression narrowed(const Expression& result) {
  return is_promoted(result.type) ? cast_to(result.type, result) : result;
}

}  // namespace

Expression ValueWriter::use(const Value* value) {
  CType type = types_.of(value);
  if (const auto* integer = dyn_cast<ConstantInt>(value)) return literal(integer->getValue(), type);
  if (const auto* real = dyn_cast<ConstantFP>(value)) return literal(*real);
  if (const auto* address = dyn_cast<ConstantExpr>(value)) return cast_to(type, use(address->getOperand(0)));
  if (isa<Constant>(value)) return cast_to(type, {"0", type});
  return is_folded(value) ? define(*cast<Instruction>(value)) : Expression{variable(value), type};
}

Expression ValueWriter::use_as(const CType& type, const Value* value) {
  if (const auto* integer = dyn_cast<ConstantInt>(value)) return literal(integer->getValue(), type);
  if (isa<ConstantPointerNull>(value)) return {"0", type};
  return convert_to(type, use(value));
}

Expression ValueWriter::use_beside(const CType& type, const Value* value, bool prefer_hex) {
  const auto* integer = dyn_cast<ConstantInt>(value);
  return integer ? bare_literal(integer->getValue(), type, prefer_hex) : use_as(type, value);
}

Expression ValueWriter::use_for(const CType& type, const Value* value) {
  return type.space || isa<Constant>(value) ? use_beside(type, value) : use(value);
}

CType ValueWriter::operand_type(const Instruction& instruction, const Value* operand) const {
  CType natural = types_.of(operand);
  return natural.space ? natural
                       : CType::of(natural.number, required_signedness(instruction).value_or(natural.is_signed));
}

std::string ValueWriter::statement(const Instruction& instruction) {
  if (const auto* write = dyn_cast<StoreInst>(&instruction)) return store(*write);
  Expression value = define(instruction);
  if (!instruction.use_empty()) return assignment(variable(&instruction), value);
  return isa<CallInst>(instruction) ? value.text : prefix("(void)", value, value.type).text;
}

Expression ValueWriter::define(const Instruction& instruction) {
  if (std::optional<Expression> truth = logic(instruction, false)) return *truth;
  if (const auto* read = dyn_cast<LoadInst>(&instruction)) return load(*read);
  if (const auto* pointer = dyn_cast<GetElementPtrInst>(&instruction)) return define_pointer(*pointer);
  if (const auto* converted = dyn_cast<CastInst>(&instruction)) return conversion(*converted);
  if (const auto* select = dyn_cast<SelectInst>(&instruction)) return selection(*select);
  if (const auto* builtin = dyn_cast<CallInst>(&instruction)) return builtin_call(*builtin);
  if (instruction.getType()->isIntegerTy()) return integer_arithmetic(cast<BinaryOperator>(instruction));
  Expression first = use(instruction.getOperand(0));
  if (isa<UnaryOperator>(instruction)) return prefix("-", first, first.type);
  return infix(first, symbol_of(instruction.getOpcode()), use(instruction.getOperand(1)), first.type);
}

Expression ValueWriter::integer_arithmetic(const BinaryOperator& instruction) {
  const Value* left = instruction.getOperand(0);
  const Value* right = instruction.getOperand(1);
  CType type = operand_type(instruction, &instruction);
  unsigned opcode = instruction.getOpcode();
  // What C promotes cannot overflow an int here, so it keeps its sign and needs no cast.
  if (is_promoted(type) && (opcode == Instruction::Add || opcode == Instruction::Sub)) type = types_.of(&instruction);
  if (match(&instruction, m_Not(m_Value())))
    return narrowed(prefix("~", use_as(type, isa<Constant>(left) ? right : left), type));
  if (match(&instruction, m_Neg(m_Value()))) return narrowed(prefix("-", use_as(type, right), type));

  const APInt* constant = nullptr;
  match(right, m_APInt(constant));
  if (opcode == Instruction::Add && constant && constant->isNegative() && !constant->isMinSignedValue())
    return narrowed(infix(use_as(type, left), "-", bare_literal(-*constant, type), type));
  if (opcode == Instruction::Shl && type.is_signed) {  // C does not define it for negative numbers
    if (constant && constant->ult(7))
      return narrowed(infix(use_as(type, left), "*", {std::to_string(1 << constant->getZExtValue()), type}, type));
    type.is_signed = false;
  }
  if (instruction.isShift()) return narrowed(infix(use_as(type, left), symbol_of(opcode), use_for(type, right), type));

  bool is_bitwise = instruction.isBitwiseLogicOp();
  Expression first = constant ? use_as(type, left) : use_beside(type, left, is_bitwise);
  if (opcode == Instruction::Mul && type.element_size() == 2 && !type.is_signed)  // the product may overflow an int
    first = cast_to(CType::of(Type::getInt32Ty(instruction.getContext()), false), first);
  return narrowed(infix(first, symbol_of(opcode), use_beside(type, right, is_bitwise), type));
}

Expression ValueWriter::conversion(const CastInst& instruction) {
  const Value* operand = instruction.getOperand(0);
  CType type = types_.of(&instruction);
  if (isa<BitCastInst>(instruction)) return call("as_" + type.name(), use(operand), type);
  if (isa<FPToSIInst, FPToUIInst>(instruction)) type = operand_type(instruction, &instruction);
  if (isa<Constant>(operand) || required_signedness(instruction))
    return cast_to(type, use_as(operand_type(instruction, operand), operand));
  return cast_to(type, use(operand));
}

Expression ValueWriter::selection(const SelectInst& instruction) {
  CType type = types_.of(&instruction);
  const Value* if_true = instruction.getTrueValue();
  const Value* if_false = instruction.getFalseValue();
  // One arm must have the type of the whole.
  Expression first = isa<Constant>(if_false) ? use_as(type, if_true) : use_beside(type, if_true);
  if (type.space && first.text == "0") first = cast_to(type, first);
  Expression result = choice(use(instruction.getCondition()), first, use_beside(type, if_false));
  return type.number->isIntegerTy(1) ? result : narrowed(result);
}

Expression ValueWriter::builtin_call(const CallInst& instruction) {
  StringRef name = builtin_of(instruction)->name;
  if (name == "mem_fence" || name == "barrier")
    return {(name + "(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)").str(), {}};
  if (name == "atomic_add_float" || name == "atom_add_double") helpers_.define_addition(name == "atom_add_double");
  if (name == "atomic_pause") helpers_.define_pause();
  if (name.starts_with("sub_group_")) helpers_.define_sub_groups(name == "sub_group_match");
  CType type = operand_type(instruction, &instruction);
  SmallVector<Expression, 3> arguments;
  for (const Value* argument : instruction.args()) {
    if (argument->getType()->isPointerTy()) {
      Expression pointer = pointer_to_element(argument, type.number);
      arguments.push_back(convert_to({type.number, type.is_signed, pointer.type.space, false}, pointer));
    } else {
      arguments.push_back(use_as(CType::of(argument->getType(), type.is_signed), argument));
    }
  }
  return call(name, arguments, name == "abs" ? CType::of(type.number, false) : type);
}

}  // namespace lambent::compiler::opencl
