#include "backends/cpu/vector/word_products.hpp"

#include "ir/loop_analyses.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

namespace lambent::compiler::cpu {
namespace {

using namespace llvm;
using namespace PatternMatch;

constexpr unsigned word_bits = 32, deepest_expression = 200;

Type* with_words(const Value& wide) { return wide.getType()->getWithNewBitWidth(word_bits); }

// Makes the low words of vectors of 64-bit integers from other words. Null stands for one that cannot be so made.
class Words {
 public:
  explicit Words(Function& function) : function_(function) {}

  Value* low(Value* wide, unsigned depth = 0) {
    if (auto known = low_words_.find(wide); known != low_words_.end()) return known->second;
    Value* word = depth < deepest_expression ? make_low(wide, depth + 1) : nullptr;
    return low_words_[wide] = word;
  }

  SmallVector<WeakTrackingVH> made() const {
    SmallVector<WeakTrackingVH> all;
    for (Value* word : make_second_range(low_words_)) all.emplace_back(word);
    for (const Product& product : make_second_range(products_)) all.append({product.low, product.high});
    return all;
  }

 private:
  struct Product {
    Value *low = nullptr, *high = nullptr;
  };

  Value* make_low(Value* wide, unsigned depth) {
    if (auto* constant = dyn_cast<Constant>(wide)) return ConstantExpr::getTrunc(constant, with_words(*wide));
    auto* operation = dyn_cast<Instruction>(wide);
    if (!operation || isa<PHINode>(operation)) return nullptr;
    IRBuilder<> builder(operation);
    if (Value* number = getSplatValue(wide))
      return builder.CreateVectorSplat(cast<VectorType>(wide->getType())->getElementCount(),
                                       builder.CreateTrunc(number, builder.getInt32Ty()));
    if (isa<ZExtInst, SExtInst>(operation))
      return builder.CreateIntCast(operation->getOperand(0), with_words(*wide), isa<SExtInst>(operation));
    Value* shifted = nullptr;
    const APInt* shift = nullptr;
    if (match(wide, m_Shr(m_Value(shifted), m_APInt(shift))))
      return shift->ult(2 * word_bits) ? shift_product(*operation, whole_product(shifted, depth), shift->getZExtValue())
                                       : nullptr;
    bool is_shifted = any_of(wide->users(), [](User* user) { return match(user, m_Shr(m_Value(), m_Constant())); });
    if (Value* word = is_shifted ? whole_product(wide, depth).low : nullptr) return word;
    if (!operation->isBitwiseLogicOp() &&
        !is_contained({Instruction::Add, Instruction::Sub, Instruction::Mul}, operation->getOpcode()) &&
        !(match(wide, m_Shl(m_Value(), m_APInt(shift))) && shift->ult(word_bits)))
      return nullptr;
    Value *left = low(operation->getOperand(0), depth), *right = low(operation->getOperand(1), depth);
    if (!left || !right) return nullptr;
    if (match(wide, m_And(m_Value(), m_Value())) && match(right, m_AllOnes())) return left;
    return builder.CreateBinOp(cast<BinaryOperator>(operation)->getOpcode(), left, right);
  }

  static Value* shift_product(Instruction& operation, Product product, unsigned shift) {
    if (!product.high || shift == word_bits) return product.high;
    IRBuilder<> builder(&operation);
    Type* type = product.high->getType();
    if (shift < word_bits)
      return builder.CreateIntrinsic(Intrinsic::fshr, type, {product.high, product.low, ConstantInt::get(type, shift)});
    return builder.CreateBinOp(cast<BinaryOperator>(operation).getOpcode(), product.high,
                               ConstantInt::get(type, shift - word_bits));
  }

  bool fits_a_word(Value* wide, bool is_signed) {
    // It may be a loop's counter, which has been made as wide as an address.
    if (Value* number = getSplatValue(wide)) {
      if (!analyses_) analyses_.emplace(function_);
      ScalarEvolution& evolution = analyses_->evolution;
      const SCEV* form = evolution.getSCEV(number);
      return (is_signed ? evolution.getSignedRange(form).getMinSignedBits()
                        : evolution.getUnsignedRange(form).getActiveBits()) <= word_bits;
    }
    const DataLayout& layout = function_.getDataLayout();
    return (is_signed ? ComputeMaxSignificantBits(wide, layout)
                      : computeKnownBits(wide, layout).countMaxActiveBits()) <= word_bits;
  }

  // Empty unless it is the product of two words, both signed or both not.
  Product whole_product(Value* wide, unsigned depth) {
    auto* operation = dyn_cast<BinaryOperator>(wide);
    if (!operation || operation->getOpcode() != Instruction::Mul) return {};
    if (auto known = products_.find(wide); known != products_.end()) return known->second;
    auto all_factors = [&](auto test) { return all_of(operation->operand_values(), test); };
    bool is_unsigned = all_factors([&](Value* each) { return fits_a_word(each, /*is_signed=*/false); });
    if ((!is_unsigned && !all_factors([&](Value* each) { return fits_a_word(each, /*is_signed=*/true); })) ||
        !all_factors([&](Value* each) { return low(each, depth); }))
      return {};

    IRBuilder<> builder(operation);
    int lanes = int(cast<FixedVectorType>(wide->getType())->getNumElements());
    auto product_of = [&](bool odd_lanes) {
      auto factor = [&](unsigned number) {
        // An inactive lane may be poison, and must not spoil its neighbour.
        Value* pairs = builder.CreateBitCast(builder.CreateFreeze(low(operation->getOperand(number))),
                                             FixedVectorType::get(builder.getInt64Ty(), lanes / 2));
        Value* on_top = odd_lanes ? pairs : builder.CreateShl(pairs, word_bits);
        return is_unsigned ? builder.CreateLShr(on_top, word_bits) : builder.CreateAShr(on_top, word_bits);
      };
      Value* left = factor(0);
      return builder.CreateBitCast(builder.CreateMul(left, factor(1)), with_words(*wide));
    };
    Value *even = product_of(false), *odd = product_of(true);
    auto words_at = [&](int place) {
      SmallVector<int> picks;
      for (int lane = 0; lane < lanes; lane += 2) picks.append({lane + place, lanes + lane + place});
      return builder.CreateShuffleVector(even, odd, picks);
    };
    return products_[wide] = {words_at(0), words_at(1)};
  }

  Function& function_;
  std::optional<LoopAnalyses> analyses_;
  DenseMap<Value*, Value*> low_words_;
  DenseMap<Value*, Product> products_;
};

bool is_wide_vector(const Type& type) {
  const auto* vector = dyn_cast<FixedVectorType>(&type);
  return vector && vector->getElementType()->isIntegerTy(2 * word_bits) && vector->getNumElements() % 4 == 0;
}

// Those that a product leads to through other wide operations.
SmallVector<TruncInst*> truncations_of_products(Function& function) {
  SmallSetVector<Instruction*, 16> reached;
  for (Instruction& instruction : instructions(function))
    if (instruction.getOpcode() == Instruction::Mul && is_wide_vector(*instruction.getType()))
      reached.insert(&instruction);
  SmallVector<TruncInst*> truncations;
  for (unsigned next = 0; next < reached.size(); ++next)
    for (User* user : reached[next]->users()) {
      if (auto* operation = dyn_cast<BinaryOperator>(user)) reached.insert(operation);
      if (isa<TruncInst>(user) && user->getType()->getScalarSizeInBits() <= word_bits)
        truncations.push_back(cast<TruncInst>(user));
    }
  return truncations;
}

}  // namespace

void multiply_words_in_place(Function& function) {
  Words words(function);
  auto replacements = map_to_vector(truncations_of_products(function), [&](TruncInst* truncation) {
    Value* word = words.low(truncation->getOperand(0));
    return std::pair(truncation,
                     WeakTrackingVH(word ? IRBuilder<>(truncation).CreateTrunc(word, truncation->getType()) : nullptr));
  });
  SmallVector<WeakTrackingVH> perhaps_dead = words.made();
  for (auto& [truncation, word] : replacements) {
    if (word) truncation->replaceAllUsesWith(word);
    perhaps_dead.emplace_back(truncation);
  }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(perhaps_dead);
}

}  // namespace lambent::compiler::cpu
