#include "backends/ptx/batch.hpp"

#include "backends/ptx/early_loads.hpp"
#include "backends/ptx/tuning.hpp"
#include "ir/item_copy.hpp"
#include "ir/target.hpp"

#include <numeric>

namespace lambent::compiler::ptx {
namespace {

using namespace llvm;

Function* stage_item(Function& item, const Streams& streams) {
  std::size_t pointers = streams.early_loads.size();
  for (const Stream& stream : streams.all) pointers += stream.members.size();
  ValueToValueMapTy copies;
  Function* staged = &copy_item(item, pointers, copies);

  Argument* stage = staged->arg_begin() + item.arg_size();
  for (LoadInst* load : streams.early_loads) cast<LoadInst>(copies[load])->setOperand(0, stage++);
  for (const Stream& stream : streams.all)
    for (const Stream::Member& member : stream.members) {
      auto* original = cast<Instruction>(copies[member.instruction]);
      IRBuilder<> builder(original);
      if (stream.is_store)
        builder.CreateAlignedStore(original->getOperand(0), stage++, Align(1));
      else
        original->replaceAllUsesWith(builder.CreateAlignedLoad(member.type, stage++, Align(1)));
      original->eraseFromParent();
    }
  return staged;
}

}  // namespace

Batch::Batch(const Kernel& kernel, const Streams& streams, ArrayRef<Value*> arguments, IRBuilder<>& builder)
    : streams_(streams),
      arguments_(arguments),
      builder_(builder),
      staged_item_(stage_item(*kernel.item, streams)),
      early_loader_(make_early_loader(*kernel.item, streams.early_loads)),
      index_type_(kernel.item->getArg(arguments.size())->getType()) {
  Recomputation at_index_0(builder, [&](Value* value, Recomputation&) -> Value* {
    auto* argument = dyn_cast<Argument>(value);
    if (!argument) return nullptr;
    return argument->getArgNo() < arguments.size() ? arguments[argument->getArgNo()]
                                                   : Constant::getNullValue(index_type_);
  });
  for (const Stream& stream : streams.all) {
    const Stream::Member& member = stream.members.front();
    Value* pointer = at_index_0(getLoadStorePointerOperand(member.instruction));
    origins_.push_back(builder.CreatePtrAdd(pointer, builder.getInt64(-member.offset)));
  }
}

std::int64_t Batch::width(const Stream& stream) const {
  return std::gcd<std::int64_t>(stream.stride * streams_.items_per_thread, tuning::access_width);
}

Value* Batch::address(std::size_t stream, Value* index, std::int64_t offset) {
  Value* element =
      builder_.CreateGEP(ArrayType::get(builder_.getInt8Ty(), streams_.all[stream].stride), origins_[stream], index);
  return builder_.CreatePtrAdd(element, builder_.getInt64(offset));
}

Value* Batch::lead() {
  auto anchor = min_element(streams_.all, [](const Stream& a, const Stream& b) { return a.stride < b.stride; });
  if (!isPowerOf2_64(anchor->stride)) return builder_.getInt64(0);
  Value* origin = builder_.CreatePtrToInt(origins_[anchor - streams_.all.begin()], builder_.getInt64Ty());
  return builder_.CreateLShr(builder_.CreateAnd(origin, width(*anchor) - 1), Log2_64(anchor->stride), "lead");
}

Value* Batch::is_aligned(Value* first) {
  Value* excess = builder_.getInt32(0);
  for (auto [number, stream] : enumerate(streams_.all))
    excess = builder_.CreateOr(
        builder_.CreateAnd(builder_.CreatePtrToInt(address(number, first), builder_.getInt32Ty()), width(stream) - 1),
        excess);
  return builder_.CreateIsNull(excess, "is_aligned");
}

// Each stream has a stage: a private copy of its bytes for the whole batch, which SROA turns into registers.
void Batch::emit(Value* first, Value* step, Transfer transfer) {
  IRBuilder<> top(&builder_.GetInsertBlock()->getParent()->getEntryBlock().front());
  SmallVector<Value*> stages;
  for (auto [number, stream] : enumerate(streams_.all)) {
    stages.push_back(top.CreateAlloca(ArrayType::get(top.getInt8Ty(), stream.stride * streams_.items_per_thread)));
    if (!stream.is_store) transfer(number, stages.back());
  }
  SmallVector<SmallVector<Value*>> calls;
  for (unsigned item = 0; item < streams_.items_per_thread; ++item) {
    SmallVector<Value*>& arguments = calls.emplace_back(arguments_);
    arguments.push_back(builder_.CreateTrunc(
        builder_.CreateAdd(first, builder_.CreateMul(step, builder_.getInt64(item))), index_type_));
    for (LoadInst* load : streams_.early_loads) {
      AllocaInst* slot = top.CreateAlloca(load->getType());
      slot->setAlignment(std::max(slot->getAlign(), load->getAlign()));
      arguments.push_back(slot);
    }
    builder_.CreateCall(early_loader_, arguments);
  }
  for (auto [item, arguments] : enumerate(calls)) {
    for (auto [stream, stage] : zip(streams_.all, stages))
      for (const Stream::Member& member : stream.members)
        arguments.push_back(builder_.CreatePtrAdd(stage, builder_.getInt64(item * stream.stride + member.offset)));
    builder_.CreateCall(staged_item_, arguments);
  }
  for (auto [number, stream] : enumerate(streams_.all))
    if (stream.is_store) transfer(number, stages[number]);
}

void Batch::finish() {
  inline_everywhere(*early_loader_);
  inline_everywhere(*staged_item_);
}

void Batch::emit_merged(Value* first) {
  emit(first, builder_.getInt64(1), [&](std::size_t number, Value* stage) {
    const Stream& stream = streams_.all[number];
    std::int64_t bytes = width(stream);
    std::int64_t word_size = std::min<std::int64_t>(bytes, 4);
    Type* word = builder_.getIntNTy(8 * word_size);
    auto* vector = FixedVectorType::get(word, bytes / word_size);
    for (std::int64_t offset = 0; offset < stream.stride * streams_.items_per_thread; offset += bytes) {
      Value* memory = address(number, first, offset);
      Value* words = PoisonValue::get(vector);
      if (!stream.is_store) words = builder_.CreateAlignedLoad(vector, memory, Align(bytes));
      for (unsigned lane = 0; lane < vector->getNumElements(); ++lane) {
        Value* staged = builder_.CreatePtrAdd(stage, builder_.getInt64(offset + lane * word_size));
        if (stream.is_store)
          words = builder_.CreateInsertElement(words, builder_.CreateAlignedLoad(word, staged, Align(1)), lane);
        else
          builder_.CreateAlignedStore(builder_.CreateExtractElement(words, lane), staged, Align(1));
      }
      if (stream.is_store) builder_.CreateAlignedStore(words, memory, Align(bytes));
    }
  });
}

void Batch::emit_spread(Value* first, Value* step) {
  emit(first, step, [&](std::size_t number, Value* stage) {
    const Stream& stream = streams_.all[number];
    for (unsigned item = 0; item < streams_.items_per_thread; ++item) {
      Value* index = builder_.CreateAdd(first, builder_.CreateMul(step, builder_.getInt64(item)));
      for (const Stream::Member& member : stream.members) {
        Value* memory = address(number, index, member.offset);
        Value* staged = builder_.CreatePtrAdd(stage, builder_.getInt64(item * stream.stride + member.offset));
        if (stream.is_store)
          builder_.CreateAlignedStore(builder_.CreateAlignedLoad(member.type, staged, Align(1)), memory,
                                      member.alignment);
        else
          builder_.CreateAlignedStore(builder_.CreateAlignedLoad(member.type, memory, member.alignment), staged,
                                      Align(1));
      }
    }
  });
}

}  // namespace lambent::compiler::ptx
