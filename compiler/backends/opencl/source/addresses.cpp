// Pointers and memory. An access is written as `a[i]` whenever its offset is a whole number of elements.
#include "backends/opencl/source/value_writer.hpp"

#include "versions/llvm.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/PatternMatch.h>

namespace lambent::compiler::opencl {

using namespace llvm;
using namespace llvm::PatternMatch;

// `base` plus `offset` bytes plus each term's value times its scale in bytes.
struct ValueWriter::Address {
  const Value* base = nullptr;
  SmallVector<std::pair<const Value*, std::int64_t>> terms;
  std::int64_t offset = 0;

  bool has_offset() const { return offset != 0 || !terms.empty(); }
  bool is_multiple_of(std::int64_t unit) const {
    return offset % unit == 0 && all_of(terms, [&](const auto& term) { return term.second % unit == 0; });
  }
};

ValueWriter::Address ValueWriter::address(const Value* pointer, bool is_being_defined) {
  const auto* step = dyn_cast<GetElementPtrInst>(pointer);
  if (!step || !(is_being_defined || is_folded(step))) return {pointer, {}, 0};
  Address result = address(step->getPointerOperand());
  OffsetTerms terms;
  APInt offset(64, result.offset);
  step->collectOffset(step->getDataLayout(), 64, terms, offset);
  result.offset = offset.getSExtValue();
  for (const auto& [value, scale] : terms) {
    Value* unscaled = nullptr;
    const APInt* bits = nullptr;
    if (is_folded(value) && match(value, m_Shl(m_Value(unscaled), m_APInt(bits))) && bits->ult(16))
      result.terms.emplace_back(unscaled, scale.shl(*bits).getSExtValue());
    else
      result.terms.emplace_back(value, scale.getSExtValue());
  }
  return result;
}

Expression ValueWriter::index(const Address& address, std::int64_t unit) {
  CType wide = CType::of(Type::getInt64Ty(address.base->getContext()), true);
  std::optional<Expression> sum;
  for (auto [value, scale] : address.terms) {
    // C extends an index by itself when it stands alone or beside a long.
    bool widens = scale != unit || sum || (address.terms.size() == 1 && address.offset == 0);
    const auto* extension = dyn_cast<CastInst>(value);
    Expression term = use(value);
    if (widens && is_folded(value) && isa<SExtInst, ZExtInst>(value) && !extension->getSrcTy()->isIntegerTy(1))
      term = use_as(operand_type(*extension, extension->getOperand(0)), extension->getOperand(0));
    if (scale != unit) {
      APInt factor(64, scale / unit);
      term =
          infix(term.type.number == wide.number ? bare_literal(factor, wide) : literal(factor, wide), "*", term, wide);
    }
    sum = sum ? infix(*sum, "+", term, wide) : term;
  }
  APInt offset(64, address.offset / unit);
  if (!sum) return bare_literal(offset, wide);
  return offset.isZero() ? *sum : infix(*sum, offset.isNegative() ? "-" : "+", bare_literal(offset.abs(), wide), wide);
}

Expression ValueWriter::offset_pointer(const Address& address, const CType& type) {
  Expression base = use(address.base);
  if (!address.has_offset()) return convert_to(type, base);
  CType stepping = type;
  if (!address.is_multiple_of(stepping.element_size())) stepping = base.type;
  if (!address.is_multiple_of(stepping.element_size()))
    stepping = type.pointing_to(CType::of(Type::getInt8Ty(address.base->getContext()), false));
  return convert_to(type, infix(convert_to(stepping, base), "+", index(address, stepping.element_size()), stepping));
}

Expression ValueWriter::define_pointer(const GetElementPtrInst& instruction) {
  return offset_pointer(address(&instruction, true), types_.of(&instruction));
}

namespace {

CType pointer_for(const CType& pointer, Type* number) {
  return pointer.number == number ? pointer : pointer.pointing_to(CType::of(number, !number->isIntegerTy(8)));
}

}  // namespace

Expression ValueWriter::element(const Value* pointer, Type* number) {
  Address at = address(pointer);
  CType type = pointer_for(types_.of(pointer), number);
  bool is_array = at.has_offset() || isa<Argument, AllocaInst>(at.base);
  if (!is_array || !at.is_multiple_of(type.element_size()))
    return prefix("*", offset_pointer(at, type), type.element());
  return subscript(convert_to(type, use(at.base)), index(at, type.element_size()));
}

Expression ValueWriter::pointer_to_element(const Value* pointer, Type* number) {
  CType type = pointer_for(types_.of(pointer), number);
  Address at = address(pointer);
  if (!at.has_offset() || !at.is_multiple_of(type.element_size())) return offset_pointer(at, type);
  return prefix("&", element(pointer, number), type);
}

Expression ValueWriter::accessed(const Instruction& access, bool is_volatile) {
  const Value* pointer = getLoadStorePointerOperand(&access);
  Type* number = getLoadStoreType(const_cast<Instruction*>(&access));
  if (punned_.contains(&access)) {
    CType type = types_.of(pointer);
    Expression at = address(pointer).is_multiple_of(type.element_size()) ? pointer_to_element(pointer, type.number)
                                                                         : pointer_to_element(pointer, number);
    at.type = pointer_for(type, number);  // the helper takes a pointer to void
    return at;
  }
  if (!is_volatile) return element(pointer, number);
  Expression at = pointer_to_element(pointer, number);
  return prefix("*(volatile " + at.type.name() + ")", at, at.type.element());
}

Expression ValueWriter::load(const LoadInst& instruction) {
  Expression source = accessed(instruction, instruction.isVolatile());
  if (!punned_.contains(&instruction)) return source;
  return call(helpers_.access(source.type, false, instruction.isVolatile()), source, source.type.element());
}

std::string ValueWriter::store(const StoreInst& instruction) {
  Expression target = accessed(instruction, instruction.isVolatile());
  Expression value = use_for(target.type.element(), instruction.getValueOperand());
  if (!punned_.contains(&instruction)) return assignment(target.text, value);
  return call(helpers_.access(target.type, true, instruction.isVolatile()), {target, value}, {}).text;
}

}  // namespace lambent::compiler::opencl
