#include "backends/opencl/lower/address_spaces.hpp"

#include "backends/opencl/lower/pointer_targets.hpp"
#include "backends/opencl/lower/value_splitter.hpp"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace lambent::compiler::opencl {
namespace {

using namespace llvm;

constexpr std::uint64_t frame_base = 0x7000'0000'0000'0000;
constexpr std::uint64_t local_base = 0x6000'0000'0000'0000;

// One conversion may serve both a difference and something else, which PointerTargets could not tell apart.
Value* give_difference_own_operands(Builder& builder, Instruction& instruction) {
  if (instruction.getOpcode() != Instruction::Sub) return nullptr;
  for (Use& operand : instruction.operands())
    if (auto* conversion = dyn_cast<PtrToIntInst>(operand); conversion && !conversion->hasOneUse())
      operand.set(builder.Insert(conversion->clone()));
  return nullptr;
}

std::uint64_t size_of(const AllocaInst& object) { return *object.getAllocationSize(object.getDataLayout()); }

AllocaInst* merge_into_frame(Function& function, ArrayRef<AllocaInst*> objects) {
  if (objects.empty()) return nullptr;
  Builder builder(&function.getEntryBlock().front());
  if (objects.size() == 1) {
    if (objects[0] != &*builder.GetInsertPoint()) objects[0]->moveBefore(&*builder.GetInsertPoint());
    return objects[0];
  }
  AllocaInst* frame = builder.CreateAlloca(builder.getInt8Ty(), nullptr, "frame");
  std::uint64_t size = 0;
  for (AllocaInst* object : objects) {
    size = alignTo(size, object->getAlign());
    builder.SetInsertPoint(object);
    object->replaceAllUsesWith(builder.CreatePtrAdd(frame, builder.getInt64(size), object->getName()));
    frame->setAlignment(std::max(frame->getAlign(), object->getAlign()));
    size += size_of(*object);
    object->eraseFromParent();
  }
  frame->setAllocatedType(ArrayType::get(builder.getInt8Ty(), size));
  return frame;
}

// A mixed pointer is a number, which tells the space, and a pointer for each space but the private one. Those keep it
// tied to its array: Intel's compiler for processors takes a pointer that is made from a number to reach no other.
constexpr std::size_t number_part = 0, mixed_part_count = 3;

class SpaceAssigner : public ValueSplitter {
 public:
  SpaceAssigner(Function& function, AllocaInst* frame)
      : ValueSplitter(function), layout_(function.getDataLayout()), targets_(function), frame_(frame) {}

 private:
  Type* type_for(unsigned targets) {
    if (is_mixed(targets)) return builder.getInt64Ty();
    return builder.getPtrTy(targets == to_private ? private_space : targets == to_local ? local_space : global_space);
  }

  bool splits(Type* type) const override { return type->isPointerTy(); }
  Types part_types(Value& value) override {
    if (!is_mixed(targets_.of(&value))) return {type_for(targets_.of(&value))};
    return {builder.getInt64Ty(), builder.getPtrTy(global_space), builder.getPtrTy(local_space)};
  }

  Parts split_constant(Constant& constant) override {
    return {ConstantFoldCastOperand(Instruction::PtrToInt, &constant, builder.getInt64Ty(), layout_)};
  }

  Parts parts_for(Value* operand, Instruction& user) override {
    Types types = part_types(user);
    Parts result;
    for (Type* type : types) {
      unsigned space = type->isPointerTy() && type->getPointerAddressSpace() == local_space ? to_local : to_global;
      bool is_unused = types.size() == mixed_part_count && type->isPointerTy() && !(targets_.of(operand) & space);
      result.push_back(is_unused ? Constant::getNullValue(type) : as(operand, type));
    }
    return result;
  }

  Value* frame() { return parts(frame_)[0]; }

  // Converts between an integer and a pointer, both already lowered.
  Value* convert(Value* value, Type* type) {
    Type* private_pointer = builder.getPtrTy(private_space);
    if (value->getType() == type) return value;
    if (type == private_pointer)
      return builder.CreatePtrAdd(frame(), builder.CreateSub(value, builder.getInt64(frame_base)));
    Type* local_pointer = builder.getPtrTy(local_space);
    if (type == local_pointer)
      return builder.CreateIntToPtr(builder.CreateSub(value, builder.getInt64(local_base)), type);
    if (value->getType() == local_pointer)
      return builder.CreateAdd(builder.CreatePtrToInt(value, type), builder.getInt64(local_base));
    if (value->getType() != private_pointer) return builder.CreateBitOrPointerCast(value, type);

    APInt offset(64, 0);
    if (value->stripAndAccumulateConstantOffsets(layout_, offset, true) == frame())
      return builder.getInt(offset + frame_base);
    Value* address = builder.CreatePtrToInt(value, type);
    return builder.CreateAdd(builder.CreateSub(address, builder.CreatePtrToInt(frame(), type)),
                             builder.getInt64(frame_base));
  }

  Value* as(Value* pointer, Type* type) {
    Parts forms = parts(pointer);
    auto* ready = find_if(forms, [&](Value* form) { return form->getType() == type; });
    return ready != forms.end() ? *ready : convert(forms[0], type);
  }

  Parts lower(Instruction& instruction) override {
    if (isa<AddrSpaceCastInst>(instruction)) return {instruction.getOperand(0)};
    if (auto* address = dyn_cast<GetElementPtrInst>(&instruction)) return lower_offset(*address);
    if (auto* comparison = dyn_cast<ICmpInst>(&instruction)) return {lower_comparison(*comparison)};
    if (address_of(instruction)) return {lower_access(instruction)};

    Value* operand = instruction.getOperand(0);
    if (isa<IntToPtrInst>(instruction)) {
      Value* number = builder.CreateZExtOrTrunc(operand, builder.getInt64Ty());
      return map_to_vector<4>(part_types(instruction), [&](Type* type) { return convert(number, type); });
    }
    if (targets_.is_for_difference(&instruction))
      return {builder.CreatePtrToInt(parts(operand)[0], instruction.getType())};
    if (isa<PtrToIntInst>(instruction))
      return {builder.CreateZExtOrTrunc(as(operand, builder.getInt64Ty()), instruction.getType())};
    return {builder.Insert(instruction.clone())};
  }

  Parts lower_offset(GetElementPtrInst& address) {
    Parts result = parts_for(address.getPointerOperand(), address);
    for (Value*& part : result) {
      if (part->getType()->isIntegerTy())
        part = builder.CreateAdd(part, emitGEPOffset(&builder, layout_, &address, true));
      else if (result.size() == 1 || !isa<ConstantPointerNull>(part))
        part = builder.Insert(GetElementPtrInst::Create(
            address.getSourceElementType(), part, SmallVector<Value*>(address.indices()),
            result.size() == 1 && part->getType()->getPointerAddressSpace() == local_space ? address.getNoWrapFlags()
                                                                                           : GEPNoWrapFlags::none()));
    }
    return result;
  }

  Value* lower_comparison(ICmpInst& comparison) {
    Type* type = targets_.compares_across_spaces(comparison) ? builder.getInt64Ty()
                                                             : type_for(targets_.of(comparison.getOperand(0)));
    Value* left = as(comparison.getOperand(0), type);
    return builder.CreateICmp(comparison.getPredicate(), left, as(comparison.getOperand(1), type));
  }

  Instruction* access_in(AddressSpace space, Instruction& access) {
    Instruction* copy = access.clone();
    address_of(*copy)->set(as(*address_of(access), builder.getPtrTy(space)));
    return builder.Insert(copy);
  }

  Value* lower_access(Instruction& access) { return access_among(targets_.of(*address_of(access)), access); }

  // Tests for the first of the spaces that remain, and leaves the builder after the access.
  Instruction* access_among(unsigned targets, Instruction& access) {
    if (!(targets & to_private_or_local)) return access_in(global_space, access);
    bool is_private = targets & to_private;
    AddressSpace space = is_private ? private_space : local_space;
    unsigned others = targets & ~(to_nothing | (is_private ? to_private : to_local));
    if (others == 0) return access_in(space, access);

    Value* offset = builder.CreateSub(parts(*address_of(access))[number_part],
                                      builder.getInt64(is_private ? frame_base : local_base));
    Value* is_here =
        builder.CreateICmpULT(offset, builder.getInt64(is_private ? size_of(*frame_) : frame_base - local_base));
    Instruction* after = &*builder.GetInsertPoint();
    Instruction* if_here = nullptr;
    Instruction* otherwise = nullptr;
    SplitBlockAndInsertIfThenElse(is_here, after, &if_here, &otherwise);
    builder.SetInsertPoint(if_here);
    Instruction* here = access_in(space, access);
    builder.SetInsertPoint(otherwise);
    Instruction* elsewhere = access_among(others, access);
    builder.SetInsertPoint(after);
    if (access.use_empty()) return elsewhere;
    PHINode* result = builder.CreatePHI(access.getType(), 2);
    result->addIncoming(here, if_here->getParent());
    result->addIncoming(elsewhere, otherwise->getParent());
    return result;
  }

  const DataLayout& layout_;
  PointerTargets targets_;
  AllocaInst* frame_;
};

}  // namespace

void assign_address_spaces(Function& function) {
  replace_each(function, give_difference_own_operands);
  AllocaInst* frame = merge_into_frame(function, PointerTargets(function).numbered_objects());
  SpaceAssigner(function, frame).run();
}

}  // namespace lambent::compiler::opencl
