#include "backends/ptx/packing.hpp"

#include "backends/ptx/assembly.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>

namespace lambent::compiler::ptx {
namespace {

using namespace llvm;

struct Byte {
  Value* source = nullptr;  // null for a 0
  unsigned number = 0;
};

// Of an integer.
Byte trace_byte(Value* value, unsigned number) {
  if (number >= value->getType()->getIntegerBitWidth() / 8) return {};
  if (auto* constant = dyn_cast<ConstantInt>(value);
      constant && constant->getValue().extractBitsAsZExtValue(8, 8 * number) == 0)
    return {};
  auto* instruction = dyn_cast<Instruction>(value);
  if (!instruction || !isa<BinaryOperator, ZExtInst, TruncInst, FreezeInst>(instruction)) return {value, number};
  Value* first = instruction->getOperand(0);
  if (!isa<BinaryOperator>(instruction))
    return first->getType()->getIntegerBitWidth() % 8 == 0 ? trace_byte(first, number) : Byte{value, number};
  const auto* by = dyn_cast<ConstantInt>(instruction->getOperand(1));
  if (instruction->isLogicalShift() && by && by->getZExtValue() % 8 == 0) {
    unsigned bytes = by->getZExtValue() / 8;
    return trace_byte(first, instruction->getOpcode() == Instruction::Shl ? number - bytes : number + bytes);
  }
  if (instruction->getOpcode() == Instruction::And && by) {
    std::uint64_t mask = by->getValue().extractBitsAsZExtValue(8, 8 * number);
    if (mask == 0 || mask == 0xff) return mask == 0 ? Byte{} : trace_byte(first, number);
  }
  if (instruction->getOpcode() == Instruction::Or) {
    Byte left = trace_byte(first, number), right = trace_byte(instruction->getOperand(1), number);
    if (!left.source || !right.source) return left.source ? left : right;
  }
  return {value, number};
}

Value* convert_pair(ArrayRef<Byte> bytes, IRBuilder<>& builder) {
  for (StringRef conversion : {to_half, to_bfloat16}) {
    auto is_in_place = [&](const auto& each) {
      const auto* call = dyn_cast<CallInst>(each.value().source);
      return call && call->isInlineAsm() && cast<InlineAsm>(call->getCalledOperand())->getAsmString() == conversion &&
             each.value().number == each.index() % 2 && call == bytes[each.index() ^ 1].source;
    };
    auto float_at = [&](unsigned number) { return cast<CallInst>(bytes[number].source)->getArgOperand(0); };
    if (all_of(enumerate(bytes), is_in_place))
      return emit_pure_assembly(
          builder, builder.getInt32Ty(),
          conversion == to_half ? "cvt.rn.f16x2.f32 $0, $1, $2;" : "cvt.rn.bf16x2.f32 $0, $1, $2;", "=r,f,f",
          {float_at(2), float_at(0)});
  }
  return nullptr;
}

// Takes in one more source at a time.
Value* permute(ArrayRef<Byte> bytes, IRBuilder<>& builder) {
  SmallSetVector<Value*, 4> sources;
  for (const Byte& byte : bytes) sources.insert(byte.source);
  std::array<unsigned, 4> places{};
  for (auto [place, byte] : zip(places, bytes)) place = byte.number;
  Value* word = builder.CreateZExt(sources[0], builder.getInt32Ty());
  if (sources.size() == 1) return places == std::array{0U, 1U, 2U, 3U} ? word : nullptr;
  for (Value* source : drop_begin(sources)) {
    unsigned selector = 0;
    for (auto [number, byte] : enumerate(bytes)) {
      selector |= (byte.source == source ? 4 + byte.number : places[number]) << (4 * number);
      places[number] = number;
    }
    word = emit_pure_assembly(builder, word->getType(), "prmt.b32 $0, $1, $2, $3;", "=r,r,r,n",
                              {word, builder.CreateZExt(source, word->getType()), builder.getInt32(selector)});
  }
  return word;
}

}  // namespace

void simplify_packing(Function& entry) {
  for (Instruction& word : instructions(entry)) {
    if (word.getOpcode() != Instruction::Or || !word.getType()->isIntegerTy(32)) continue;
    auto bytes = map_to_vector<4>(seq(4U), [&](unsigned number) { return trace_byte(&word, number); });
    auto is_at_hand = [&](const Byte& byte) {
      return byte.source && byte.source != &word && byte.source->getType()->getIntegerBitWidth() <= 32;
    };
    if (!all_of(bytes, is_at_hand)) continue;
    IRBuilder<> builder(&word);
    Value* simpler = convert_pair(bytes, builder);
    if (simpler = simpler ? simpler : permute(bytes, builder); simpler) word.replaceAllUsesWith(simpler);
  }
}

}  // namespace lambent::compiler::ptx
