#include "backends/opencl/lower/block_copies.hpp"

#include "backends/opencl/lower/rewriting.hpp"
#include "versions/llvm.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/KnownBits.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace lambent::compiler::opencl {
namespace {

using namespace llvm;

constexpr std::uint64_t most_unrolled_words = 16;

class BlockCopy {
 public:
  BlockCopy(Builder& builder, MemIntrinsic& call)
      : builder_(builder), call_(call), transfer_(dyn_cast<MemTransferInst>(&call)) {
    Align alignment = std::min(Align(8), call.getDestAlign().valueOrOne());
    if (transfer_) alignment = std::min(alignment, transfer_->getSourceAlign().valueOrOne());
    unsigned length_zeros = computeKnownBits(call.getLength(), call.getDataLayout()).countMinTrailingZeros();
    size_ = Align(std::uint64_t{1} << std::min(Log2(alignment), length_zeros));
    word_ = builder.getIntNTy(8 * size_.value());
  }

  void expand() {
    Value* count = builder_.CreateZExtOrTrunc(call_.getLength(), builder_.getInt64Ty());
    if (size_ > 1) count = builder_.CreateLShr(count, Log2(size_), "count");
    auto* known = dyn_cast<ConstantInt>(count);
    if (known && known->getZExtValue() <= most_unrolled_words)
      unroll(known->getZExtValue());
    else
      loop(count);
  }

 private:
  // All loads come first, which serves memmove too.
  void unroll(std::uint64_t count) {
    SmallVector<Value*> words;
    for (std::uint64_t index = 0; index < count; ++index) words.push_back(read(builder_.getInt64(index)));
    for (auto [index, word] : enumerate(words)) write(builder_.getInt64(index), word);
  }

  void loop(Value* count) {
    Value* backwards = isa<MemMoveInst>(call_)
                           ? builder_.CreateICmpUGT(call_.getRawDest(), transfer_->getRawSource(), "backwards")
                           : nullptr;
    Instruction* at = &call_;
    if (!isa<Constant>(count)) at = SplitBlockAndInsertIfThen(builder_.CreateIsNotNull(count), at, false);
    auto [body, index] = insert_counting_loop(count, at);
    index->setName("word");
    builder_.SetInsertPoint(body);
    if (backwards)
      index = builder_.CreateSelect(backwards,
                                    builder_.CreateSub(builder_.CreateSub(count, builder_.getInt64(1)), index), index);
    write(index, read(index));
  }

  Value* read(Value* index) {
    if (transfer_)
      return builder_.CreateAlignedLoad(word_, builder_.CreateGEP(word_, transfer_->getRawSource(), index), size_,
                                        call_.isVolatile());
    Value* byte = builder_.CreateZExt(cast<MemSetInst>(call_).getValue(), word_);
    return builder_.CreateMul(byte, builder_.getInt(APInt::getSplat(word_->getBitWidth(), APInt(8, 1))));
  }

  void write(Value* index, Value* word) {
    builder_.CreateAlignedStore(word, builder_.CreateGEP(word_, call_.getRawDest(), index), size_, call_.isVolatile());
  }

  Builder& builder_;
  MemIntrinsic& call_;
  MemTransferInst* transfer_;
  Align size_;
  IntegerType* word_;
};

}  // namespace

void expand_block_copies(Function& function) {
  replace_each(function, [](Builder& builder, Instruction& instruction) -> Value* {
    auto* call = dyn_cast<MemIntrinsic>(&instruction);
    if (call) BlockCopy(builder, *call).expand();
    return call;
  });
}

}  // namespace lambent::compiler::opencl
