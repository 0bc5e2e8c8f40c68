#include "backends/opencl/lower/wide_integers.hpp"

#include "backends/opencl/lower/builtins.hpp"
#include "backends/opencl/lower/value_splitter.hpp"

#include <llvm/IR/PatternMatch.h>

namespace lambent::compiler::opencl {
namespace {

using namespace llvm;

unsigned word_count(const Value& value) { return divideCeil(value.getType()->getIntegerBitWidth(), 64); }
bool is_zero(Value* word) { return PatternMatch::match(word, PatternMatch::m_Zero()); }

// The parts are words, the lowest first.
class WordSplitter : public ValueSplitter {
 public:
  using ValueSplitter::ValueSplitter;

 private:
  bool splits(Type* type) const override { return type->isIntegerTy() && type->getIntegerBitWidth() > 64; }
  Types part_types(Value& value) override { return Types(word_count(value), builder.getInt64Ty()); }

  Parts split_constant(Constant& constant) override {
    Parts words;
    for (unsigned index = 0; index < word_count(constant); ++index)
      words.push_back(builder.CreateTrunc(builder.CreateLShr(&constant, 64 * index), builder.getInt64Ty()));
    return words;
  }

  Parts lower(Instruction& instruction) override {
    Parts left = parts(instruction.getOperand(0));
    if (isa<CastInst>(instruction)) return resize(left, instruction);
    Parts right = parts(instruction.getOperand(1));
    if (auto* comparison = dyn_cast<ICmpInst>(&instruction)) return {compare(*comparison, left, right)};
    auto operation = cast<BinaryOperator>(instruction).getOpcode();
    if (instruction.isShift()) return shift(operation, left, right[0]);
    if (operation == Instruction::Mul) return multiply(left, right);
    if (!instruction.isBitwiseLogicOp()) return add_or_subtract(operation, left, right);
    for (auto [word, other] : zip(left, right)) word = builder.CreateBinOp(operation, word, other);
    return left;
  }

  Value* filler(Value* top, bool is_signed) { return is_signed ? builder.CreateAShr(top, 63) : builder.getInt64(0); }

  Parts resize(Parts words, Instruction& conversion) {
    if (!splits(conversion.getType())) return {builder.CreateTrunc(words[0], conversion.getType())};
    bool is_signed = isa<SExtInst>(conversion);
    words.back() = builder.CreateIntCast(words.back(), builder.getInt64Ty(), is_signed);
    words.resize(word_count(conversion), filler(words.back(), is_signed));
    return words;
  }

  // The highest pair of words that differ decides.
  Value* compare(ICmpInst& comparison, const Parts& left, const Parts& right) {
    Value* result = builder.CreateICmp(comparison.getUnsignedPredicate(), left[0], right[0]);
    for (unsigned index = 1; index < left.size(); ++index) {
      auto predicate = index + 1 == left.size() ? comparison.getPredicate() : comparison.getUnsignedPredicate();
      Value* here = builder.CreateICmp(predicate, left[index], right[index]);
      if (comparison.isEquality())
        result = builder.CreateBinOp(predicate == ICmpInst::ICMP_EQ ? Instruction::And : Instruction::Or, result, here);
      else
        result = builder.CreateSelect(builder.CreateICmpEQ(left[index], right[index]), result, here);
    }
    return result;
  }

  Parts add_or_subtract(Instruction::BinaryOps operation, Parts left, const Parts& right) {
    auto wrapped = operation == Instruction::Add ? ICmpInst::ICMP_ULT : ICmpInst::ICMP_UGT;
    Value* carry = builder.getFalse();
    for (auto [word, other] : zip(left, right)) {
      Value* partial = builder.CreateBinOp(operation, word, other);
      Value* total = builder.CreateBinOp(operation, partial, builder.CreateZExt(carry, builder.getInt64Ty()));
      Value* first_carry = builder.CreateICmp(wrapped, partial, word);
      carry = builder.CreateOr(first_carry, builder.CreateICmp(wrapped, total, partial));
      word = total;
    }
    return left;
  }

  Parts multiply(const Parts& left, const Parts& right) {
    const Parts zero(left.size(), builder.getInt64(0));
    Parts sum = zero;
    for (unsigned i = 0; i < left.size(); ++i) {
      for (unsigned j = 0; i + j < left.size(); ++j) {
        if (is_zero(left[i]) || is_zero(right[j])) continue;
        Parts term = zero;
        term[i + j] = builder.CreateMul(left[i], right[j]);
        if (i + j + 1 < term.size())
          term[i + j + 1] =
              call_builtin(builder, {"mul_hi", Sign::is_unsigned}, builder.getInt64Ty(), {left[i], right[j]});
        sum = add_or_subtract(Instruction::Add, sum, term);
      }
    }
    return sum;
  }

  // Shifts by the bits within a word, then by whole words. A left shift is the mirror image of a right shift.
  Parts shift(Instruction::BinaryOps operation, Parts words, Value* count) {
    bool left = operation == Instruction::Shl;
    auto along = left ? Instruction::Shl : Instruction::LShr;
    auto against = left ? Instruction::LShr : Instruction::Shl;
    Value* fill = filler(words.back(), operation == Instruction::AShr);
    if (left) std::reverse(words.begin(), words.end());

    Value* bits = builder.CreateAnd(count, 63);
    for (unsigned index = 0; index < words.size() && !is_zero(bits); ++index) {
      Value* next = index + 1 < words.size() ? words[index + 1] : fill;
      Value* entering = nullptr;
      if (isa<Constant>(bits)) {
        entering = builder.CreateBinOp(against, next, builder.CreateSub(builder.getInt64(64), bits));
      } else {  // in two steps, because `bits` may be 0
        entering = builder.CreateBinOp(against, next, builder.getInt64(1));
        entering = builder.CreateBinOp(against, entering, builder.CreateXor(bits, 63));
      }
      words[index] = builder.CreateOr(builder.CreateBinOp(along, words[index], bits), entering);
    }

    Value* whole_words = builder.CreateLShr(count, 6);
    Parts result(words.size(), fill);
    for (unsigned distance = 0; distance < words.size(); ++distance) {
      Value* matches = builder.CreateICmpEQ(whole_words, builder.getInt64(distance));
      for (unsigned index = 0; index + distance < words.size(); ++index)
        result[index] = builder.CreateSelect(matches, words[index + distance], result[index]);
    }
    if (left) std::reverse(result.begin(), result.end());
    return result;
  }
};

}  // namespace

void split_wide_integers(Function& function) { WordSplitter(function).run(); }

}  // namespace lambent::compiler::opencl
