#include "checked/instrumentation.hpp"

#include "ir/builtins.hpp"
#include "ir/local_memory.hpp"

namespace lambent::compiler {
namespace {

using namespace llvm;

constexpr StringLiteral note_prefix = "lambent_watch_";

void emit_note(IRBuilder<>& builder, StringRef event, ArrayRef<Value*> arguments) {
  auto types = map_to_vector(arguments, [](Value* argument) { return argument->getType(); });
  FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      (note_prefix + event).str(), FunctionType::get(builder.getVoidTy(), types, false));
  builder.CreateCall(callee, arguments);
}

// Items may agree on a value, as in `found = true`.
Value* changes_memory(IRBuilder<>& builder, const Access& access) {
  auto* store = dyn_cast<StoreInst>(&access.instruction());
  if (!store || !(access.type->isIntOrIntVectorTy() || access.type->isFPOrFPVectorTy())) return builder.getInt32(1);
  Type* bits = builder.getIntNTy(access.type->getPrimitiveSizeInBits());
  Value* old = builder.CreateAlignedLoad(bits, store->getPointerOperand(), store->getAlign());
  return builder.CreateZExt(builder.CreateICmpNE(old, builder.CreateBitCast(access.stored, bits)),
                            builder.getInt32Ty());
}

AtomicOrdering ordering_of(const Instruction& instruction) {
  if (const auto* fence = dyn_cast<FenceInst>(&instruction)) return fence->getOrdering();
  if (const auto* load = dyn_cast<LoadInst>(&instruction)) return load->getOrdering();
  if (const auto* store = dyn_cast<StoreInst>(&instruction)) return store->getOrdering();
  if (const auto* update = dyn_cast<AtomicRMWInst>(&instruction)) return update->getOrdering();
  if (const auto* swap = dyn_cast<AtomicCmpXchgInst>(&instruction)) return swap->getMergedOrdering();
  return AtomicOrdering::NotAtomic;
}

}  // namespace

void add_instrumentation(Function& item, ArrayRef<CheckedAccess> accesses, CheckedSites& sites) {
  for (Instruction* instruction : to_vector(make_pointer_range(instructions(item)))) {
    if (instruction->isTerminator()) continue;
    IRBuilder<> after(instruction->getNextNode());
    AtomicOrdering order = ordering_of(*instruction);
    if (isReleaseOrStronger(order) && !isa<LoadInst>(instruction)) emit_note(after, "release", {});
    if (isAcquireOrStronger(order) && !isa<StoreInst>(instruction)) emit_note(after, "acquire", {});
    if (builtin_of(*instruction) != Builtin::barrier) continue;
    emit_note(after, "barrier", sites.add_barrier(*instruction));
    if (GlobalVariable* local = local_renewed_at(*instruction))
      emit_note(after, "renewal", {local, after.getInt64(local->getValueType()->getArrayNumElements())});
  }
  for (const auto& [access, site, position] : accesses) {
    IRBuilder<> builder(&access.instruction());
    emit_note(builder, "access",
              {access.pointer->get(), emit_length(builder, access), site, position, changes_memory(builder, access)});
  }
}

void remove_instrumentation(Function& item) {
  for (Instruction& instruction : make_early_inc_range(instructions(item)))
    if (auto* call = dyn_cast<CallInst>(&instruction);
        call && call->getCalledOperand()->getName().starts_with(note_prefix))
      call->eraseFromParent();
}

}  // namespace lambent::compiler
