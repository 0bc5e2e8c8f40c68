#include "dry_run/reaches.hpp"

#include "ir/dry_run.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

constexpr StringLiteral reach_function = "lambent.dry_run.reach", slot_function = "lambent.dry_run.slot";
constexpr StringLiteral unknown_prefix = "lambent.dry_run.unknown.";

SmallVector<CallInst*> calls_named(StringRef name, Function& item) {
  SmallVector<CallInst*> calls;
  for (Instruction& instruction : instructions(item))
    if (auto* call = dyn_cast<CallInst>(&instruction); call && call->getCalledOperand()->getName() == name)
      calls.push_back(call);
  return calls;
}

// Beside each value that may be an address, computes the detail::reached_bytes of its array, or null.
class ReachMarker {
 public:
  ReachMarker(Function& item, ArrayTags& tags)
      : item_(item),
        tags_(tags),
        accesses_(accesses_of(item)),
        none_(ConstantPointerNull::get(PointerType::getUnqual(item.getContext()))) {}

  void run() {
    for (CallInst* tag : calls_named(array_tag_function, item_)) {
      const KnownArray& array = tags_[tags_.find(*tag)->array];
      if (!array.is_nested || array.mark == 0) continue;
      // The launch reads the whole container, to know its size.
      Value* slot = ArrayTags::slot_of(*tag);
      IRBuilder<> builder(tag);
      note(builder, record_of(*slot), builder.CreatePtrAdd(slot, builder.getInt64(array.slot.begin)),
           builder.getInt64(array.slot.size()));
      record_of(*tag);
    }
    for (const Access& access : accesses_) {
      if (is_private(access)) continue;
      Value* record = record_of(*access.pointer->get());
      IRBuilder<> builder(&access.instruction());
      note(builder, record, access.pointer->get(), emit_length(builder, access));
    }
  }

 private:
  void note(IRBuilder<>& builder, Value* record, Value* address, Value* length) {
    if (record != none_)
      emit_marker(builder, reach_function, builder.getVoidTy(), {record, address, length},
                  MemoryEffects::inaccessibleMemOnly());
  }

  Value* record_of(Value& value) {
    auto* instruction = dyn_cast<Instruction>(&value);
    if (!instruction || !may_hold_address(value.getType())) return none_;
    if (Value* known = records_.lookup(&value)) return known;
    if (auto* phi = dyn_cast<PHINode>(instruction)) {
      auto* merged = PHINode::Create(none_->getType(), phi->getNumIncomingValues(), "", phi->getIterator());
      records_[phi] = merged;
      for (auto [incoming, block] : zip(phi->incoming_values(), phi->blocks()))
        merged->addIncoming(record_of(*incoming), block);
      return merged;
    }
    Value* record = compute_record(*instruction);
    return records_[&value] = record;
  }

  Value* compute_record(Instruction& instruction) {
    IRBuilder<> builder(&instruction);
    auto of_operand = [&](unsigned number) { return record_of(*instruction.getOperand(number)); };
    if (is_array_tag(instruction)) {
      const KnownArray& array = tags_[tags_.find(instruction)->array];
      if (array.mark == 0) return none_;
      if (!array.is_nested)
        return emit_dry_run_part(builder, dry_run_arrays_function, array.mark * sizeof(detail::reached_bytes));
      return emit_marker(builder, slot_function, builder.getPtrTy(),
                         {builder.getInt64(array.mark), ArrayTags::slot_of(cast<CallInst>(instruction))},
                         MemoryEffects::inaccessibleMemOnly());
    }
    switch (instruction.getOpcode()) {
      case Instruction::Alloca: return none_;
      case Instruction::GetElementPtr:
      case Instruction::PtrToInt:
      case Instruction::IntToPtr:
      case Instruction::Freeze: return of_operand(0);
      case Instruction::Select: {
        Value* if_true = of_operand(1);
        return builder.CreateSelect(instruction.getOperand(0), if_true, of_operand(2));
      }
      case Instruction::Sub: {
        Value* left = of_operand(0);
        return builder.CreateSelect(builder.CreateIsNull(of_operand(1)), left, none_);
      }
      case Instruction::Add:
      case Instruction::And:
      case Instruction::Or:
      case Instruction::Xor: {
        Value* left = of_operand(0);
        Value* right = of_operand(1);
        return right == none_ ? left : builder.CreateSelect(builder.CreateIsNull(left), right, left);
      }
      case Instruction::Load: return load_record(cast<LoadInst>(instruction), builder);
      default: break;
    }
    if (auto* mask = dyn_cast<IntrinsicInst>(&instruction); mask && mask->getIntrinsicID() == Intrinsic::ptrmask)
      return of_operand(0);
    bool is_plain_number = instruction.getType()->isIntegerTy(64) && !isa<ExtractValueInst, TruncInst>(instruction);
    return is_plain_number ? none_ : emit_unknown(builder, none_->getType());
  }

  Value* load_record(LoadInst& load, IRBuilder<>& builder) {
    if (Value* place = place_of_record(*load.getPointerOperand(), builder))
      return builder.CreateAlignedLoad(none_->getType(), place, Align(1));
    // The arrays hold no addresses that a kernel follows without a tag.
    bool is_number =
        !load.getType()->isPointerTy() && all_of(objects_of(accesses_of(load)[0]), [](const Value* object) {
          return is_array_tag(*object) || (isa<GlobalVariable>(object) && cast<GlobalVariable>(object)->isConstant());
        });
    return is_number ? none_ : emit_unknown(builder, none_->getType());
  }

  // A variable that holds addresses gets a twin, which holds their records at the same offsets.
  Value* place_of_record(Value& address, IRBuilder<>& builder) {
    auto* variable = dyn_cast<AllocaInst>(getUnderlyingObject(&address, 0));
    AllocaInst* twin = variable ? twin_of(*variable) : nullptr;
    return twin ? builder.CreatePtrAdd(twin, builder.CreatePtrDiff(builder.getInt8Ty(), &address, variable)) : nullptr;
  }

  AllocaInst* twin_of(AllocaInst& variable) {
    if (auto known = twins_.find(&variable); known != twins_.end()) return known->second;
    SmallVector<const Access*> writes;
    bool is_clear = !escapes_.contains(&variable);
    for (const Access& access : accesses_) {
      if (!access.writes || !access.may_move_address() || !is_contained(objects_of(access), &variable)) continue;
      is_clear &= getUnderlyingObject(access.pointer->get(), 0) == &variable && (!access.type || access.size == word);
      writes.push_back(&access);
    }
    if (!is_clear) return twins_[&variable] = nullptr;
    auto* twin = twins_[&variable] = cast<AllocaInst>(variable.clone());
    twin->insertBefore(&item_.getEntryBlock().front());
    IRBuilder<> builder(twin->getNextNode());
    builder.CreateMemSet(twin, builder.getInt8(0), *twin->getAllocationSize(item_.getDataLayout()), twin->getAlign());
    for (const Access* write : writes) repeat_in_twin(*write);
    return twin;
  }

  void repeat_in_twin(const Access& write) {
    IRBuilder<> builder(&write.instruction());
    Value* place = place_of_record(*write.pointer->get(), builder);
    if (write.stored) {
      builder.CreateAlignedStore(record_of(*write.stored), place, Align(1));
      return;
    }
    auto* copy = dyn_cast<MemTransferInst>(&write.instruction());
    if (Value* source = copy ? place_of_record(*copy->getRawSource(), builder) : nullptr)
      builder.CreateMemMove(place, Align(1), source, Align(1), copy->getLength());
    else if (copy && any_of(objects_of(accesses_of(*copy)[0]),
                            [](const Value* from) { return !is_array_tag(*from) && !isa<Constant>(from); }))
      builder.CreateMemSet(place, emit_unknown(builder, builder.getInt8Ty()), copy->getLength(), Align(1));
  }

  Function& item_;
  ArrayTags& tags_;
  std::vector<Access> accesses_;
  Constant* none_;
  DenseMap<const Value*, Value*> records_;
  DenseMap<const AllocaInst*, AllocaInst*> twins_;
  DenseSet<const AllocaInst*> escapes_ = escaping_variables(item_);
};

}  // namespace

DenseSet<const AllocaInst*> escaping_variables(Function& item) {
  DenseSet<const AllocaInst*> escaping;
  for (Instruction& instruction : instructions(item)) {
    auto* store = dyn_cast<StoreInst>(&instruction);
    const Value* passed = store ? store->getValueOperand() : nullptr;
    if (isa<InsertValueInst>(instruction)) passed = instruction.getOperand(1);
    if (isa<PtrToIntInst>(instruction) && !all_of(instruction.users(), [](const User* user) {
          return isa<ICmpInst>(user) ||
                 (Operator::getOpcode(user) == Instruction::Sub && isa<PtrToIntOperator>(user->getOperand(1)));
        }))
      passed = instruction.getOperand(0);
    if (!passed || !passed->getType()->isPointerTy()) continue;
    SmallVector<const Value*> objects;
    getUnderlyingObjects(passed, objects, nullptr, /*MaxLookup=*/0);
    for (const Value* object : objects)
      if (const auto* variable = dyn_cast<AllocaInst>(object)) escaping.insert(variable);
  }
  return escaping;
}

void mark_reaches(Function& item, ArrayTags& tags) { ReachMarker(item, tags).run(); }

SmallVector<CallInst*> reaches_of(Function& item) { return calls_named(reach_function, item); }

std::optional<std::uint64_t> array_mark_of(const CallInst& reach) {
  std::int64_t offset = 0;
  const auto* records =
      dyn_cast<CallInst>(GetPointerBaseWithConstantOffset(reach.getOperand(0), offset, reach.getDataLayout()));
  if (!records || records->getCalledOperand()->getName() != dry_run_arrays_function) return std::nullopt;
  return offset / sizeof(detail::reached_bytes);
}

void drop_repeated_reaches(Function& item) {
  DominatorTree dominators(item);
  LoopInfo loops(dominators);
  DenseMap<std::pair<Value*, Value*>, SmallVector<CallInst*>> alike;
  for (CallInst* reach : calls_named(reach_function, item)) {
    while (Loop* loop = loops.getLoopFor(reach->getParent())) {
      SmallVector<BasicBlock*> ends;
      loop->getExitingBlocks(ends);
      loop->getLoopLatches(ends);
      bool changed = false;
      if (!loop->getLoopPreheader() ||
          !all_of(ends, [&](BasicBlock* end) { return dominators.dominates(reach->getParent(), end); }) ||
          !all_of(reach->args(), [&](Value* argument) { return loop->makeLoopInvariant(argument, changed); }))
        break;
      reach->moveBefore(loop->getLoopPreheader()->getTerminator());
    }
    alike[{reach->getOperand(1), reach->getOperand(2)}].push_back(reach);
  }
  // std::max chooses between two addresses that it has just read.
  auto is_covered = [&](auto& itself, CallInst* reach, Value* record, Value* address) -> bool {
    auto comes_first = [&](CallInst* other) { return other != reach && dominators.dominates(other, reach); };
    if (isa<ConstantPointerNull>(record) || any_of(alike.lookup({address, reach->getOperand(2)}), comes_first))
      return true;
    auto* choice = dyn_cast<SelectInst>(address);
    auto* records = dyn_cast<SelectInst>(record);
    return choice && all_of(std::array{1U, 2U}, [&](unsigned side) {
             bool is_chosen_too = records && records->getCondition() == choice->getCondition();
             return itself(itself, reach, is_chosen_too ? records->getOperand(side) : record, choice->getOperand(side));
           });
  };
  SmallVector<CallInst*> repeats = calls_named(reach_function, item);
  erase_if(repeats,
           [&](CallInst* reach) { return !is_covered(is_covered, reach, reach->getOperand(0), reach->getOperand(1)); });
  for (CallInst* repeat : repeats) repeat->eraseFromParent();
}

void lower_reaches(Function& item) {
  for (CallInst* slot : calls_named(slot_function, item)) {
    IRBuilder<> builder(slot);
    Type* pointer = builder.getPtrTy();
    Value* function = builder.CreateLoad(
        pointer, emit_dry_run_part(builder, dry_run_state_function, offsetof(detail::dry_run_state, find_nested)));
    CallInst* call = builder.CreateCall(
        FunctionType::get(pointer, {pointer, builder.getInt64Ty(), pointer}, false), function,
        {emit_dry_run_part(builder, dry_run_state_function, 0), slot->getOperand(0), slot->getOperand(1)});
    call->addRetAttr(Attribute::NonNull);
    slot->replaceAllUsesWith(call);
    slot->eraseFromParent();
  }
  for (CallInst* reach : calls_named(reach_function, item)) {
    IRBuilder<> builder(reach);
    Value* length = reach->getOperand(2);
    Value* is_idle = builder.CreateOr(builder.CreateIsNull(reach->getOperand(0)), builder.CreateIsNull(length));
    Value* record =
        builder.CreateSelect(is_idle, emit_dry_run_part(builder, dry_run_arrays_function, 0), reach->getOperand(0));
    auto widen = [&](std::size_t member, Intrinsic::ID extreme, Value* address) {
      Value* place = builder.CreatePtrAdd(record, builder.getInt64(member));
      builder.CreateStore(
          builder.CreateBinaryIntrinsic(extreme, builder.CreateLoad(address->getType(), place), address), place);
    };
    Value* first = builder.CreatePtrToInt(reach->getOperand(1), builder.getInt64Ty());
    widen(offsetof(detail::reached_bytes, begin), Intrinsic::umin, first);
    widen(offsetof(detail::reached_bytes, end), Intrinsic::umax, builder.CreateAdd(first, length));
    reach->eraseFromParent();
  }
}

Value* emit_unknown(IRBuilderBase& builder, Type* type) {
  std::string name;
  raw_string_ostream(name) << unknown_prefix << *type;
  return emit_marker(builder, name, type, {}, MemoryEffects::inaccessibleMemOnly(ModRefInfo::Ref));
}

bool is_unknown(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  return call && call->getCalledOperand()->getName().starts_with(unknown_prefix);
}

}  // namespace lambent::compiler
