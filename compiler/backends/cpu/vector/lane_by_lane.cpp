#include "backends/cpu/vector/lane_by_lane.hpp"

#include <llvm/IR/IntrinsicInst.h>

namespace lambent::compiler::cpu {
namespace {

using namespace llvm;

struct Reduction {
  Intrinsic::ID intrinsic;
  APInt identity;
};

std::optional<Reduction> reduction_for(const AtomicRMWInst& update) {
  if (!update.getType()->isIntegerTy()) return std::nullopt;
  unsigned bits = update.getType()->getIntegerBitWidth();
  switch (update.getOperation()) {
    case AtomicRMWInst::Add:
    case AtomicRMWInst::Sub: return Reduction{Intrinsic::vector_reduce_add, APInt::getZero(bits)};
    case AtomicRMWInst::Or: return Reduction{Intrinsic::vector_reduce_or, APInt::getZero(bits)};
    case AtomicRMWInst::Xor: return Reduction{Intrinsic::vector_reduce_xor, APInt::getZero(bits)};
    case AtomicRMWInst::And: return Reduction{Intrinsic::vector_reduce_and, APInt::getAllOnes(bits)};
    case AtomicRMWInst::Min: return Reduction{Intrinsic::vector_reduce_smin, APInt::getSignedMaxValue(bits)};
    case AtomicRMWInst::Max: return Reduction{Intrinsic::vector_reduce_smax, APInt::getSignedMinValue(bits)};
    case AtomicRMWInst::UMin: return Reduction{Intrinsic::vector_reduce_umin, APInt::getMaxValue(bits)};
    case AtomicRMWInst::UMax: return Reduction{Intrinsic::vector_reduce_umax, APInt::getZero(bits)};
    default: return std::nullopt;
  }
}

// The lanes of a value, in memory, where a loop can index them.
class LaneArray {
 public:
  // Vectors of integers with odd widths are packed, unlike arrays.
  LaneArray(LaneBuilder& builder, Type* type) : builder_(builder), type_(type), element_(type) {
    if (type->isIntegerTy())
      element_ = builder.getIntNTy(std::max<unsigned>(8, PowerOf2Ceil(type->getIntegerBitWidth())));
    Type* vector = builder.vector_type(element_);
    memory_ = builder.add_variable(ArrayType::get(vector, builder.width.parts),
                                   builder.shape_of.function().getDataLayout().getABITypeAlign(vector), "lanes");
  }

  void write_all(const Parts& parts) {
    for (auto [part, value] : enumerate(parts))
      builder_.CreateStore(builder_.CreateZExt(value, builder_.vector_type(element_)), part_address(part));
  }
  Value* read_part(unsigned part) {
    return builder_.CreateTrunc(builder_.CreateLoad(builder_.vector_type(element_), part_address(part)),
                                builder_.vector_type(type_));
  }
  void write(Value* lane, Value* value) {
    builder_.CreateStore(builder_.CreateZExt(value, element_), builder_.CreateGEP(element_, memory_, lane));
  }
  Value* read(Value* lane) {
    return builder_.CreateTrunc(builder_.CreateLoad(element_, builder_.CreateGEP(element_, memory_, lane)), type_);
  }

 private:
  Value* part_address(unsigned part) {
    return builder_.CreateConstGEP1_32(builder_.vector_type(element_), memory_, part);
  }

  LaneBuilder& builder_;
  Type* type_;
  Type* element_;
  Value* memory_;
};

constexpr unsigned most_lanes_in_line = 32;

void for_each_active_lane(LaneBuilder& builder, bool unrolls_if_full, function_ref<void(Value* lane)> body) {
  Value* active = builder.CreateZExt(builder.mask_bits(), builder.getInt64Ty());
  BasicBlock* after = builder.add_block("lanes_done");
  if (unrolls_if_full) {
    BasicBlock* all = builder.add_block("all_lanes");
    BasicBlock* some = builder.add_block("some_lanes");
    builder.CreateCondBr(
        builder.CreateICmpEQ(active, builder.getInt64(maskTrailingOnes<std::uint64_t>(builder.width.items()))), all,
        some);
    builder.SetInsertPoint(all);
    for (unsigned lane = 0; lane < builder.width.items(); ++lane) body(builder.getInt64(lane));
    builder.CreateBr(after);
    builder.SetInsertPoint(some);
  }
  BasicBlock* before = builder.GetInsertBlock();
  BasicBlock* loop = builder.add_block("lane");
  builder.CreateCondBr(builder.CreateIsNull(active), after, loop);
  builder.SetInsertPoint(loop);
  PHINode* left = builder.CreatePHI(active->getType(), 2, "left");
  body(builder.CreateBinaryIntrinsic(Intrinsic::cttz, left, builder.getTrue()));
  Value* rest = builder.CreateAnd(left, builder.CreateSub(left, builder.getInt64(1)));
  left->addIncoming(active, before);
  left->addIncoming(rest, loop);
  builder.CreateCondBr(builder.CreateIsNull(rest), after, loop);
  builder.SetInsertPoint(after);
}

}  // namespace

Parts emit_lane_by_lane(LaneBuilder& builder, const Instruction& instruction) {
  SmallDenseMap<Value*, LaneArray> operands;
  for (Value* operand : instruction.operands())
    if (builder.shape_of(operand).kind != Shape::linear && !operands.contains(operand))
      operands.try_emplace(operand, builder, operand->getType()).first->second.write_all(builder.vectors(operand));

  Type* type = instruction.getType();
  SmallVector<LaneArray, 2> results;
  if (!instruction.use_empty())
    for (Type* field : type->isStructTy() ? type->subtypes() : ArrayRef(type)) results.emplace_back(builder, field);

  auto run_lane = [&](Value* lane) {
    Value* result = builder.copy(instruction, [&](Value* operand) {
      auto stored = operands.find(operand);
      return stored == operands.end() ? builder.lane_of(operand, lane) : stored->second.read(lane);
    });
    for (auto [field, lanes] : enumerate(results))
      lanes.write(lane, type->isStructTy() ? builder.CreateExtractValue(result, field) : result);
  };
  // An update that is only one thread's takes less time than a turn of the loop.
  bool is_quick =
      getAtomicSyncScopeID(&instruction) == SyncScope::SingleThread && builder.width.items() <= most_lanes_in_line;
  for_each_active_lane(builder, /*unrolls_if_full=*/is_quick, run_lane);
  if (type->isVoidTy()) return {};
  return builder.each_part([&](unsigned part) {
    Value* whole = PoisonValue::get(builder.vector_type(type));
    for (auto [field, lanes] : enumerate(results))
      whole =
          type->isStructTy() ? builder.CreateInsertValue(whole, lanes.read_part(part), field) : lanes.read_part(part);
    return whole;
  });
}

bool is_combinable_atomic(const Instruction& instruction, ShapeOf shape_of) {
  const auto* update = dyn_cast<AtomicRMWInst>(&instruction);
  return update && update->use_empty() && !update->isVolatile() && shape_of(update->getPointerOperand()).is_uniform() &&
         reduction_for(*update);
}

void emit_combined_atomic(LaneBuilder& builder, AtomicRMWInst& update) {
  Reduction reduction = *reduction_for(update);
  Parts values = builder.vectors(update.getValOperand());
  Parts identity = builder.filled(builder.getInt(reduction.identity));
  Parts active = builder.each_part(
      [&](unsigned part) { return builder.CreateSelect(builder.mask[part], values[part], identity[part]); });
  Value* total = builder.CreateUnaryIntrinsic(reduction.intrinsic, builder.joined(active));
  builder.copy(update,
               [&](Value* operand) { return operand == update.getValOperand() ? total : builder.scalar(operand); });
}

}  // namespace lambent::compiler::cpu
