#include "backends/opencl/lower/serial_groups.hpp"

#include "backends/barrier_regions.hpp"
#include "backends/opencl/lower/rewriting.hpp"
#include "ir/target.hpp"
#include "optimize/optimize.hpp"

namespace lambent::compiler::opencl {
namespace {

using namespace llvm;

constexpr StringLiteral per_item_mark = "lambent.per_item";
// What the passes take for the length of an array with a part for each item. No group is that large.
constexpr std::uint64_t nominal_items = 1 << 20;
// With more, one loop holds all regions, since a copy for each could take quadratic time.
constexpr unsigned max_separate_regions = 16;

class Serializer {
 public:
  explicit Serializer(Kernel& kernel)
      : kernel_(kernel), item_(*kernel.item), regions_(split_at_barriers(kernel)), builder_(add_block("start")) {}

  std::uint64_t run() {
    place_slots();
    next_ = builder_.CreateAlloca(builder_.getInt32Ty(), nullptr, "next");
    has_ended_ = builder_.CreateAlloca(builder_.getInt1Ty(), nullptr, "has_ended");
    builder_.CreateStore(builder_.getInt32(1), next_);
    builder_.CreateStore(builder_.getFalse(), has_ended_);

    BasicBlock* round = continue_in("round");
    BasicBlock* barrier = add_block("barrier");
    Value* region = builder_.CreateLoad(builder_.getInt32Ty(), next_, "region");
    SwitchInst* choice = builder_.CreateSwitch(region, barrier);
    const bool are_separate = regions_.count <= max_separate_regions;
    for (unsigned number = 1; number <= (are_separate ? regions_.count : 1); ++number) {
      builder_.SetInsertPoint(add_block("region"));
      if (number == 1)
        choice->setDefaultDest(builder_.GetInsertBlock());
      else
        choice->addCase(builder_.getInt32(number), builder_.GetInsertBlock());
      loop_over_items(are_separate ? builder_.getInt32(number) : region, {}, builder_.getInt32(0));
      builder_.CreateBr(barrier);
    }
    // Either all have reached their end, or one has faulted.
    builder_.SetInsertPoint(barrier);
    Value* is_over = builder_.CreateLoad(builder_.getInt1Ty(), has_ended_);
    if (regions_.count == 1) is_over = builder_.getTrue();
    builder_.SetInsertPoint(builder_.CreateCondBr(is_over, add_block("exit"), round)->getSuccessor(0));
    builder_.CreateRetVoid();
    inline_everywhere(*regions_.step);
    return item_bytes_;
  }

 private:
  struct Place {
    AllocaInst* array;
    std::uint64_t offset;  // in an item's part
  };

  BasicBlock* add_block(StringRef name) { return BasicBlock::Create(item_.getContext(), name, &item_); }

  BasicBlock* continue_in(StringRef name) {
    builder_.SetInsertPoint(builder_.CreateBr(add_block(name))->getSuccessor(0));
    return builder_.GetInsertBlock();
  }

  AllocaInst* add_array(std::uint64_t bytes, Align alignment, StringRef name) {
    Type* part = ArrayType::get(builder_.getInt8Ty(), alignTo(bytes, alignment));
    AllocaInst* array = builder_.CreateAlloca(ArrayType::get(part, nominal_items), nullptr, name);
    array->setAlignment(alignment);
    array->setMetadata(per_item_mark, MDNode::get(item_.getContext(), {}));
    item_bytes_ += part->getArrayNumElements();
    return array;
  }

  // The item's own variables share one array. Their addresses may become numbers, and assign_address_spaces would then
  // join their arrays, which it can do only if it knows their lengths.
  void place_slots() {
    std::uint64_t bytes = 0;
    Align alignment;
    for (const BarrierRegions::Slot& slot : regions_.slots) {
      const std::uint64_t size = item_.getDataLayout().getTypeAllocSize(slot.type);
      if (!slot.is_variable) {
        places_.push_back({add_array(size, slot.alignment, slot.name), 0});
        continue;
      }
      places_.push_back({nullptr, alignTo(bytes, slot.alignment)});
      bytes = places_.back().offset + std::max<std::uint64_t>(size, 1);
      alignment = std::max(alignment, slot.alignment);
    }
    AllocaInst* variables = bytes != 0 ? add_array(bytes, alignment, "variables") : nullptr;
    for (Place& place : places_)
      if (!place.array) place.array = variables;
  }

  // `position` counts the items in the dimensions that `ids` has so far.
  void loop_over_items(Value* region, SmallVector<Value*> ids, Value* position) {
    if (ids.size() == kernel_.interface.dimensions) return run_item(region, ids, position);
    const std::uint64_t fixed = kernel_.interface.groups->extent[ids.size()];
    Value* extent = fixed != 0 ? static_cast<Value*>(builder_.getInt32(fixed)) : kernel_.local_id(ids.size());
    BasicBlock* before = builder_.GetInsertBlock();
    BasicBlock* loop = continue_in("items");
    PHINode* id = builder_.CreatePHI(builder_.getInt32Ty(), 2, "local_id");
    id->addIncoming(builder_.getInt32(0), before);
    ids.push_back(id);
    loop_over_items(region, ids, builder_.CreateNSWAdd(builder_.CreateNSWMul(position, extent), id, "item"));
    Value* following = builder_.CreateNSWAdd(id, builder_.getInt32(1));
    id->addIncoming(following, builder_.GetInsertBlock());
    Value* goes_on = builder_.CreateICmpSLT(following, extent);
    builder_.SetInsertPoint(builder_.CreateCondBr(goes_on, loop, add_block("done"))->getSuccessor(1));
  }

  void run_item(Value* region, ArrayRef<Value*> ids, Value* position) {
    SmallVector<Value*> arguments(make_pointer_range(drop_end(item_.args(), ids.size())));
    append_range(arguments, ids);
    arguments.push_back(region);
    Value* index = builder_.CreateSExt(position, builder_.getInt64Ty());
    for (auto [array, offset] : places_) {
      Value* part = builder_.CreateInBoundsGEP(array->getAllocatedType()->getArrayElementType(), array, index);
      arguments.push_back(builder_.CreateInBoundsPtrAdd(part, builder_.getInt64(offset)));
    }
    Value* next = builder_.CreateCall(regions_.step, arguments);
    builder_.CreateStore(next, next_);
    Value* has_ended = builder_.CreateLoad(builder_.getInt1Ty(), has_ended_);
    builder_.CreateStore(builder_.CreateOr(has_ended, builder_.CreateIsNull(next)), has_ended_);
  }

  Kernel& kernel_;
  Function& item_;
  BarrierRegions regions_;
  Builder builder_;
  SmallVector<Place> places_;  // of the slots
  std::uint64_t item_bytes_ = 0;
  Value* next_ = nullptr;
  Value* has_ended_ = nullptr;
};

}  // namespace

std::uint64_t serialize_group(Kernel& kernel, PassRunner& passes) {
  specialize_for_single_lanes(kernel, passes);
  const std::uint64_t item_bytes = Serializer(kernel).run();
  for (unsigned dimension = 0; dimension < kernel.interface.dimensions; ++dimension) {
    kernel.local_id(dimension)->removeAttr(Attribute::Range);
    kernel.local_id(dimension)->setName("local_size");
  }
  passes.run(*kernel.item, "mem2reg,instsimplify,early-cse,simplifycfg<no-speculate-blocks>,adce");
  return item_bytes;
}

std::optional<std::uint64_t> bytes_per_item(const AllocaInst& array) {
  if (!array.hasMetadata(per_item_mark)) return std::nullopt;
  return array.getAllocatedType()->getArrayElementType()->getArrayNumElements();
}

}  // namespace lambent::compiler::opencl
