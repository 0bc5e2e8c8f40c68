#include "backends/cpu/vector/memory.hpp"

#include "backends/cpu/vector/addresses.hpp"
#include "backends/cpu/vector/lane_by_lane.hpp"
#include "backends/cpu/vector/linear_values.hpp"
#include "backends/cpu/vector/streaming.hpp"
#include "backends/cpu/vector/tuning.hpp"

namespace lambent::compiler::cpu {
namespace {

using namespace llvm;

constexpr std::int64_t max_interleaving = 8;

Type* accessed_type(const Instruction& access) { return getLoadStoreType(const_cast<Instruction*>(&access)); }

class AccessEmitter {
 public:
  AccessEmitter(LaneBuilder& builder, Instruction& access)
      : builder_(builder),
        access_(access),
        pointer_(getLoadStorePointerOperand(&access)),
        stored_(isa<StoreInst>(access) ? access.getOperand(0) : nullptr),
        element_(accessed_type(access)),
        size_(access.getDataLayout().getTypeStoreSize(element_)),
        alignment_(commonAlignment(getLoadStoreAlignment(&access), size_)),
        lanes_(builder.width.lanes),
        step_(builder.shape_of(pointer_).stride / size_) {}

  Parts emit() {
    AccessPattern pattern = pattern_of(access_, builder_.shape_of);
    if (pattern == AccessPattern::lane_by_lane) return emit_lane_by_lane(builder_, access_);
    if (pattern == AccessPattern::scattered) return scattered(/*is_rare=*/false);
    auto [base, holds] = emit_checked_base(builder_, *pointer_);
    base_ = base;
    bool needs_all_lanes = pattern == AccessPattern::interleaved ||
                           (pattern == AccessPattern::contiguous && !builder_.unit.has_mask_registers && size_ < 4);
    if (needs_all_lanes && !builder_.is_full()) {
      Value* is_full = builder_.all_lanes(builder_.mask);
      holds = holds ? builder_.CreateAnd(holds, is_full) : is_full;
    }
    auto direct = [&] {
      if (pattern == AccessPattern::one_address) return at_one_address();
      if (pattern == AccessPattern::interleaved) return stored_ ? store_interleaved() : load_interleaved();
      if (builder_.is_full() && access_.hasMetadata(LLVMContext::MD_nontemporal)) return store_perhaps_past_cache();
      if (needs_all_lanes || builder_.is_full()) return contiguous(/*is_masked=*/false);
      if (!stored_ || builder_.unit.has_mask_registers) return contiguous(/*is_masked=*/true);
      // Some processors take dozens of cycles over AVX2's masked store.
      return builder_.choose(
          builder_.all_lanes(builder_.mask), [&] { return contiguous(false); }, [&] { return contiguous(true); });
    };
    return builder_.choose(holds, direct, [&] { return scattered(/*is_rare=*/true); });
  }

 private:
  Value* address(std::int64_t elements) { return builder_.CreatePtrAdd(base_, builder_.getInt64(elements * size_)); }

  // Moves each part, and returns those that were loaded.
  Parts move_parts(function_ref<Value*(unsigned part, Value* stored)> move) {
    Parts values = stored_ ? builder_.vectors(stored_) : Parts(builder_.width.parts);
    Parts loaded = builder_.each_part([&](unsigned part) { return move(part, values[part]); });
    return stored_ ? Parts() : loaded;
  }

  Instruction* typed(Instruction* vector_access) {
    vector_access->copyMetadata(access_, LLVMContext::MD_tbaa);
    return vector_access;
  }

  // Of racing stores the last item's stays, as in a plain loop.
  Parts at_one_address() {
    if (!stored_) return builder_.sequence(typed(builder_.CreateAlignedLoad(element_, base_, alignment_)), 0);
    Value* idle = builder_.CreateBinaryIntrinsic(Intrinsic::ctlz, builder_.mask_bits(), builder_.getTrue());
    Value* last = builder_.CreateSub(ConstantInt::get(idle->getType(), builder_.width.items() - 1), idle);
    typed(builder_.CreateAlignedStore(builder_.lane_of(stored_, last), base_, alignment_));
    return {};
  }

  Parts contiguous(bool is_masked) {
    auto in_memory_order = [&](Value* vector) { return step_ < 0 ? builder_.CreateVectorReverse(vector) : vector; };
    Type* type = builder_.vector_type(element_);
    return move_parts([&](unsigned part, Value* stored) -> Value* {
      Value* start = address(step_ < 0 ? 1 - (part + 1) * lanes_ : part * lanes_);
      Value* mask = is_masked ? in_memory_order(builder_.mask[part]) : nullptr;
      if (stored && mask) return typed(builder_.CreateMaskedStore(in_memory_order(stored), start, alignment_, mask));
      if (stored) return typed(builder_.CreateAlignedStore(in_memory_order(stored), start, alignment_));
      if (mask) return in_memory_order(typed(builder_.CreateMaskedLoad(type, start, alignment_, mask)));
      return in_memory_order(typed(builder_.CreateAlignedLoad(type, start, alignment_)));
    });
  }

  Parts store_perhaps_past_cache() {
    // A part of a line would cost far more than it saves.
    constexpr std::int64_t narrowest = 16;
    if (size_ * lanes_ < narrowest || size_ * builder_.width.items() < tuning::cache_line)
      return contiguous(/*is_masked=*/false);
    Align whole(std::min(size_ * lanes_, tuning::cache_line));
    Value* is_aligned = builder_.CreateIsNull(
        builder_.CreateAnd(builder_.CreatePtrToInt(base_, builder_.getInt64Ty()), tuning::cache_line - 1));
    Value* streams = builder_.CreateAnd(emit_exceeds_cache(builder_, size_), is_aligned);
    return builder_.choose(
        builder_.CreateNot(streams), [&] { return contiguous(/*is_masked=*/false); },
        [&] {
          return move_parts([&](unsigned part, Value* stored) {
            Instruction* store = builder_.CreateAlignedStore(stored, address(part * lanes_), whole);
            store->copyMetadata(access_, LLVMContext::MD_nontemporal);
            return typed(store);
          });
        });
  }

  // The vectors that cover a part. The last is moved back, to end with the last lane's element.
  std::int64_t piece_start(std::int64_t piece) const { return std::min(piece * lanes_, (step_ - 1) * (lanes_ - 1)); }

  Parts load_interleaved() {
    Type* type = builder_.vector_type(element_);
    return builder_.each_part([&](unsigned part) {
      SmallVector<Value*, max_interleaving> pieces;
      for (std::int64_t piece : seq(step_))
        pieces.push_back(
            builder_.CreateAlignedLoad(type, address(part * lanes_ * step_ + piece_start(piece)), alignment_));
      SmallVector<int> picks;
      for (std::int64_t lane : seq(lanes_)) {
        std::int64_t piece = lane * step_ / lanes_;
        picks.push_back(piece * lanes_ + lane * step_ - piece_start(piece));
      }
      return builder_.CreateShuffleVector(builder_.joined(pieces), picks);
    });
  }

  // The other fields may be another thread's, so they are not written back.
  Parts store_interleaved() {
    return move_parts([&](unsigned part, Value* stored) -> Value* {
      if (!builder_.unit.has_mask_registers) {
        for (std::int64_t lane : seq(lanes_))
          typed(builder_.CreateAlignedStore(builder_.CreateExtractElement(stored, lane),
                                            address((part * lanes_ + lane) * step_), alignment_));
        return nullptr;
      }
      for (std::int64_t piece : seq(step_)) {
        SmallVector<int> picks;
        SmallVector<Constant*> is_ours;
        for (std::int64_t position : seq(piece * lanes_, (piece + 1) * lanes_)) {
          is_ours.push_back(builder_.getInt1(position % step_ == 0));
          picks.push_back(position % step_ == 0 ? position / step_ : PoisonMaskElem);
        }
        typed(builder_.CreateMaskedStore(builder_.CreateShuffleVector(stored, picks),
                                         address((part * step_ + piece) * lanes_), alignment_,
                                         ConstantVector::get(is_ours)));
      }
      return nullptr;
    });
  }

  // Without an instruction for it, LLVM would expand each lane, with a branch unless all are active.
  Parts scattered(bool is_rare) {
    bool is_native = size_ >= 4 && (!stored_ || builder_.unit.has_mask_registers);
    if (!is_native && (is_rare || !builder_.is_full())) return emit_lane_by_lane(builder_, access_);
    Parts addresses = emit_addresses(builder_, *pointer_);
    return move_parts([&](unsigned part, Value* stored) {
      Value* mask = builder_.mask[part];
      return typed(
          stored ? builder_.CreateMaskedScatter(stored, addresses[part], alignment_, mask)
                 : builder_.CreateMaskedGather(builder_.vector_type(element_), addresses[part], alignment_, mask));
    });
  }

  LaneBuilder& builder_;
  Instruction& access_;
  Value* pointer_;
  Value* stored_;
  Type* element_;
  std::int64_t size_;
  Align alignment_;
  std::int64_t lanes_;
  std::int64_t step_;  // in elements
  Value* base_ = nullptr;
};

}  // namespace

bool is_vector_element(const Type& type) {
  if (!type.isIntegerTy()) return type.isPointerTy() || type.isFloatTy() || type.isDoubleTy();
  return is_contained({8U, 16U, 32U, 64U}, type.getIntegerBitWidth());
}

AccessPattern pattern_of(const Instruction& access, ShapeOf shape_of) {
  Type* type = accessed_type(access);
  if (access.isAtomic() || access.isVolatile() || !is_vector_element(*type)) return AccessPattern::lane_by_lane;
  Shape shape = shape_of(getLoadStorePointerOperand(&access));
  std::int64_t size = access.getDataLayout().getTypeStoreSize(type);
  if (!shape.has_stride() || shape.stride % size != 0) return AccessPattern::scattered;
  std::int64_t step = shape.stride / size;
  if (step == 0) return AccessPattern::one_address;
  if (std::abs(step) == 1) return AccessPattern::contiguous;
  return step > 0 && step <= max_interleaving ? AccessPattern::interleaved : AccessPattern::scattered;
}

bool is_scattered(const Instruction& instruction, ShapeOf shape_of) {
  return isa<LoadInst, StoreInst>(instruction) && pattern_of(instruction, shape_of) == AccessPattern::scattered;
}

bool moves_along_memory(const Instruction& instruction, ShapeOf shape_of) {
  return isa<LoadInst, StoreInst>(instruction) &&
         is_contained({AccessPattern::contiguous, AccessPattern::interleaved}, pattern_of(instruction, shape_of));
}

Parts emit_access(LaneBuilder& builder, Instruction& access) { return AccessEmitter(builder, access).emit(); }

}  // namespace lambent::compiler::cpu
