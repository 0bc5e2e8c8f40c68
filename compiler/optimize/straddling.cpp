#include "optimize/straddling.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

constexpr unsigned word_bits = 32, word_bytes = word_bits / 8;

// Returns false unless every use is a plain load or store at a fixed place.
bool find_wide_accesses(Value& address, SmallVectorImpl<Instruction*>& wide) {
  return all_of(address.uses(), [&](Use& use) {
    auto* user = cast<Instruction>(use.getUser());
    if (auto* step = dyn_cast<GetElementPtrInst>(user))
      return step->hasAllConstantIndices() && find_wide_accesses(*step, wide);
    const bool is_access =
        isa<LoadInst>(user) || (isa<StoreInst>(user) && use.getOperandNo() == StoreInst::getPointerOperandIndex());
    if (!is_access || user->isVolatile() || user->isAtomic()) return false;
    Type* type = getLoadStoreType(user);
    if (type->isIntegerTy(2 * word_bits)) wide.push_back(user);
    // An integer of an odd width would keep it in memory all the same.
    return !type->isIntegerTy() || is_contained({8U, 16U, 32U, 64U}, type->getIntegerBitWidth());
  });
}

void cut_into_words(Instruction& access) {
  IRBuilder<> builder(&access);
  Type *word = builder.getIntNTy(word_bits), *whole = getLoadStoreType(&access);
  Value* low = getLoadStorePointerOperand(&access);
  Value* high = builder.CreateInBoundsPtrAdd(low, builder.getInt64(word_bytes));
  const Align alignment = commonAlignment(getLoadStoreAlignment(&access), word_bytes);
  if (auto* store = dyn_cast<StoreInst>(&access)) {
    Value* value = store->getValueOperand();
    builder.CreateAlignedStore(builder.CreateTrunc(value, word), low, alignment);
    builder.CreateAlignedStore(builder.CreateTrunc(builder.CreateLShr(value, word_bits), word), high, alignment);
  } else {
    const auto load = [&](Value* place) {
      return builder.CreateZExt(builder.CreateAlignedLoad(word, place, alignment), whole);
    };
    Value* first = load(low);
    access.replaceAllUsesWith(builder.CreateOr(builder.CreateShl(load(high), word_bits), first));
  }
  access.eraseFromParent();
}

}  // namespace

void promote_straddled_variables(Function& function, PassRunner& passes) {
  SmallVector<Instruction*> chosen;
  for (Instruction& instruction : function.getEntryBlock()) {
    SmallVector<Instruction*> wide;
    if (isa<AllocaInst>(instruction) && find_wide_accesses(instruction, wide)) append_range(chosen, wide);
  }
  if (chosen.empty()) return;
  for (Instruction* access : chosen) cut_into_words(*access);
  passes.run(function, "sroa<modify-cfg>,combine,early-cse,simplifycfg,bdce,combine");
}

}  // namespace lambent::compiler
