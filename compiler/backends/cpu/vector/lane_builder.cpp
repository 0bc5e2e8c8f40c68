#include "backends/cpu/vector/lane_builder.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/MDBuilder.h>

namespace lambent::compiler::cpu {

using namespace llvm;

LaneBuilder::LaneBuilder(const Divergence& shapes, VectorUnit unit, Width width, bool is_partial, Function& function)
    : IRBuilder<>(BasicBlock::Create(function.getContext(), "start", &function)),
      shape_of(shapes),
      unit(unit),
      width(width),
      is_partial(is_partial) {}

Value* LaneBuilder::scalar(Value* original) const {
  return isa<Instruction, Argument>(original) ? parts_.at(original).front() : original;
}

Parts LaneBuilder::vectors(Value* original) {
  Shape shape = shape_of(original);
  return shape.kind == Shape::linear ? sequence(scalar(original), shape.stride) : parts_.at(original);
}

Value* LaneBuilder::operand(Value* original, unsigned part) {
  return shape_of(original).is_uniform() ? scalar(original) : vectors(original)[part];
}

Type* LaneBuilder::vector_type(Type* type) const {
  if (!type->isStructTy()) return FixedVectorType::get(type, width.lanes);
  return StructType::get(Context, map_to_vector(type->subtypes(), [&](Type* field) { return vector_type(field); }));
}

Parts LaneBuilder::each_part(function_ref<Value*(unsigned)> build) const {
  Parts parts;
  for (unsigned part = 0; part < width.parts; ++part) parts.push_back(build(part));
  return parts;
}

Parts LaneBuilder::filled(Constant* element) const {
  return Parts(width.parts, ConstantVector::getSplat(ElementCount::getFixed(width.lanes), element));
}

Value* LaneBuilder::joined(ArrayRef<Value*> vectors) {
  return vectors.size() > 1 ? concatenateVectors(*this, vectors) : vectors[0];
}

Parts LaneBuilder::sequence(Value* base, std::int64_t stride) {
  bool is_pointer = base->getType()->isPointerTy();
  Value* start = is_pointer && stride != 0 ? base : CreateVectorSplat(width.lanes, base);
  return each_part([&](unsigned part) {
    if (stride == 0) return start;
    SmallVector<Constant*, 16> steps;
    for (std::int64_t lane : seq(part * width.lanes, (part + 1) * width.lanes))
      steps.push_back(ConstantInt::getSigned(is_pointer ? getInt64Ty() : base->getType(), lane * stride));
    return is_pointer ? CreatePtrAdd(start, ConstantVector::get(steps)) : CreateAdd(start, ConstantVector::get(steps));
  });
}

Instruction* LaneBuilder::copy(const Instruction& original, function_ref<Value*(Value*)> operand) {
  Instruction* copy = original.clone();
  for (Use& use : copy->operands()) use.set(operand(use.get()));
  copy->dropUBImplyingAttrsAndUnknownMetadata({LLVMContext::MD_tbaa});
  copy->setDebugLoc({});
  return Insert(copy, original.getName());
}

bool LaneBuilder::is_full() const { return mask == filled(ConstantInt::getTrue(Context)); }

Value* LaneBuilder::any_lane(const Parts& flags) { return CreateOrReduce(CreateOr(flags)); }

Value* LaneBuilder::all_lanes(const Parts& flags) { return CreateAndReduce(CreateAnd(flags)); }

Value* LaneBuilder::all_active(const Parts& flags) {
  // An active lane can be poison too, if the block was entered with no lanes, or the item never uses the value.
  return CreateFreeze(
      all_lanes(each_part([&](unsigned part) { return CreateLogicalOr(CreateNot(mask[part]), flags[part]); })));
}

Value* LaneBuilder::mask_bits() { return CreateBitCast(joined(mask), getIntNTy(width.items())); }

Value* LaneBuilder::lane_of(Value* original, Value* lane) {
  Shape shape = shape_of(original);
  if (shape.kind != Shape::linear) return CreateExtractElement(joined(vectors(original)), lane);
  Value* base = scalar(original);
  if (shape.stride == 0) return base;
  Type* type = base->getType()->isPointerTy() ? getInt64Ty() : base->getType();
  Value* offset = CreateMul(CreateZExtOrTrunc(lane, type), ConstantInt::getSigned(type, shape.stride));
  return base->getType()->isPointerTy() ? CreatePtrAdd(base, offset) : CreateAdd(base, offset);
}

Parts LaneBuilder::choose(Value* condition, function_ref<Parts()> usual, function_ref<Parts()> rare) {
  if (!condition) return usual();
  BasicBlock* after = add_block("either");
  BranchInst* branch = CreateCondBr(condition, add_block("usual"), add_block("rare"),
                                    MDBuilder(Context).createBranchWeights(/*TrueWeight=*/64, /*FalseWeight=*/1));
  Parts results;
  for (auto [side, build] : enumerate(std::array{usual, rare})) {
    SetInsertPoint(branch->getSuccessor(side));
    for (auto [part, value] : enumerate(build())) {
      if (side == 0) results.push_back(PHINode::Create(value->getType(), 2, "", after));
      cast<PHINode>(results[part])->addIncoming(value, GetInsertBlock());
    }
    CreateBr(after);
  }
  SetInsertPoint(after);
  return results;
}

BasicBlock* LaneBuilder::add_block(const Twine& name) {
  return BasicBlock::Create(Context, name, GetInsertBlock()->getParent(), GetInsertBlock()->getNextNode());
}

AllocaInst* LaneBuilder::add_variable(Type* type, Align alignment, const Twine& name) {
  BasicBlock& entry = GetInsertBlock()->getParent()->getEntryBlock();
  return new AllocaInst(type, 0, nullptr, std::max(alignment, Align(unit.bits / 8)), name, entry.begin());
}

}  // namespace lambent::compiler::cpu
