#include "extract/bit_vectors.hpp"

#include "ir/diagnostics.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

// Unlike metadata, a scope survives the passes that tidy a function.
SyncScope::ID scope_of_bits(LLVMContext& context) { return context.getOrInsertSyncScopeID("lambent.bits"); }

// A reference to a bit is a pointer to 64 and a mask. Every device has atomics on 32.
class BitReference {
 public:
  explicit BitReference(Function& method) : builder(method.getContext()) {
    auto located = find_if(instructions(method), [](Instruction& each) { return bool(each.getDebugLoc()); });
    DebugLoc place = located != inst_end(method) ? located->getDebugLoc() : DebugLoc();
    method.deleteBody();
    builder.SetInsertPoint(BasicBlock::Create(method.getContext(), "", &method));
    builder.SetCurrentDebugLocation(place);
    Value* self = method.getArg(0);
    Value* wide = builder.CreateLoad(builder.getInt64Ty(), builder.CreatePtrAdd(self, builder.getInt64(8)));
    Value* high = builder.CreateLShr(wide, 32);
    mask_ = builder.CreateTrunc(builder.CreateOr(wide, high), builder.getInt32Ty());
    word_ = builder.CreateGEP(builder.getInt32Ty(), builder.CreateLoad(builder.getPtrTy(), self),
                              builder.CreateZExt(builder.CreateIsNotNull(high), builder.getInt64Ty()));
  }

  IRBuilder<> builder;

  Value* read() {
    LoadInst* load = builder.CreateLoad(builder.getInt32Ty(), word_);
    load->setAtomic(AtomicOrdering::Monotonic, scope_of_bits(builder.getContext()));
    return builder.CreateIsNotNull(builder.CreateAnd(load, mask_));
  }

  void update(AtomicRMWInst::BinOp operation) {
    builder.CreateAtomicRMW(operation, word_, operation == AtomicRMWInst::And ? builder.CreateNot(mask_) : mask_,
                            Align(4), AtomicOrdering::Monotonic, scope_of_bits(builder.getContext()));
  }

  // Items that agree on a bit's value may all write it.
  void assign(Value* value, Value* result) {
    Value* differs = builder.CreateICmpNE(read(), value);
    Instruction* change = SplitBlockAndInsertIfThen(differs, builder.CreateRet(result), /*Unreachable=*/false);
    Instruction *set = nullptr, *clear = nullptr;
    SplitBlockAndInsertIfThenElse(value, change, &set, &clear);
    builder.SetInsertPoint(set);
    update(AtomicRMWInst::Or);
    builder.SetInsertPoint(clear);
    update(AtomicRMWInst::And);
  }

 private:
  Value* word_;
  Value* mask_;
};

}  // namespace

void substitute_bit_access(Function& function) {
  if (!function.getName().contains("it_reference") && !function.getName().contains("__bit_const_reference")) return;
  const std::string spelled = short_name(function.getName());
  const auto [scope, name] = StringRef(spelled).rsplit("::");
  if (!is_contained({"std::_Bit_reference", "std::__bit_reference", "std::__bit_const_reference"}, scope)) return;
  if (name == "operator=" && function.getArg(1)->getType()->isIntegerTy(1)) {
    BitReference(function).assign(function.getArg(1), function.getArg(0));
  } else if (name == "operator bool") {
    BitReference bit(function);
    bit.builder.CreateRet(bit.read());
  } else if (name == "flip") {
    BitReference bit(function);
    bit.update(AtomicRMWInst::Xor);
    bit.builder.CreateRetVoid();
  }
}

void settle_bit_accesses(Function& entry) {
  SmallVector<Instruction*> accesses;
  for (Instruction& instruction : instructions(entry))
    if (instruction.isAtomic() && getAtomicSyncScopeID(&instruction) == scope_of_bits(entry.getContext()))
      accesses.push_back(&instruction);
  bool only_reads = all_of(accesses, IsaPred<LoadInst>);
  for (Instruction* access : accesses) {
    if (auto* load = dyn_cast<LoadInst>(access))
      load->setAtomic(only_reads ? AtomicOrdering::NotAtomic : AtomicOrdering::Monotonic);
    else
      cast<AtomicRMWInst>(access)->setSyncScopeID(SyncScope::System);
  }
}

}  // namespace lambent::compiler
