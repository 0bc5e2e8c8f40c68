#include "host/residency/effects.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/Module.h>

namespace lambent::compiler::residency {
namespace {

using namespace llvm;

bool can_have_checks(const Function& function) {
  // These loops run a kernel on `host`, for which all arrays come back first.
  StringRef name = function.getName();
  return !function.isDeclarationForLinker() && !function.hasOptNone() && !function.hasPrefixData() &&
         !function.hasFnAttribute(Attribute::Naked) && !function.hasFnAttribute(Attribute::SafeStack) &&
         !function.hasFnAttribute("no_caller_saved_registers") && function.getCallingConv() != CallingConv::X86_INTR &&
         none_of(function.users(), IsaPred<GlobalIFunc>) && !name.starts_with("_ZN7lambent6detail12run_host_row") &&
         !name.starts_with("_ZN7lambent6detail6openmp12run_host_row") &&
         !name.starts_with("_ZN7lambent6detail13run_host_item");
}

bool is_virtual_table(const Value* value) {
  const auto* load = dyn_cast<LoadInst>(value);
  const MDNode* type = load ? load->getMetadata(LLVMContext::MD_tbaa) : nullptr;
  return type && type->isTBAAVtableAccess();
}

// Wherever that has been inlined.
bool is_part_of(const Instruction& instruction, StringRef function) {
  const DILocation* place = instruction.getDebugLoc();
  return place && place->getScope()->getSubprogram()->getName().split('<').first == function;
}

// The first waits for the initialiser of a local static, and the second for a buffer's own elements.
bool orders_nothing_else(const LoadInst& load) {
  return load.getPointerOperand()->getName().starts_with("_ZGV") || is_part_of(load, "lambent_buffer_elements");
}

bool synchronizes(const Instruction& instruction) {
  if (const auto* load = dyn_cast<LoadInst>(&instruction))
    return isStrongerThanMonotonic(load->getOrdering()) && !orders_nothing_else(*load);
  if (const auto* store = dyn_cast<StoreInst>(&instruction)) return isStrongerThanMonotonic(store->getOrdering());
  if (const auto* update = dyn_cast<AtomicRMWInst>(&instruction)) return isStrongerThanMonotonic(update->getOrdering());
  if (const auto* exchange = dyn_cast<AtomicCmpXchgInst>(&instruction))
    return isStrongerThanMonotonic(exchange->getMergedOrdering());
  return isa<FenceInst>(instruction);
}

bool touches_memory(const InlineAsm& assembly) {
  return StringRef(assembly.getConstraintString()).contains("~{memory}") ||
         any_of(assembly.ParseConstraints(), [](const InlineAsm::ConstraintInfo& each) { return each.isIndirect; });
}

}  // namespace

Effects::Effects(Module& host) : layout_(host.getDataLayout()) {
  for (Function& function : host)
    if (can_have_checks(function)) functions.insert(&function);
  find_launching_functions();
}

const Function* Effects::body_of(const CallBase& call) const {
  Function* callee = call.getCalledFunction();
  return callee && functions.contains(callee) && !callee->isInterposable() ? callee : nullptr;
}

CallKind Effects::kind_of(const CallBase& call) {
  const Function* callee = call.getCalledFunction();
  if (call.isInlineAsm() || call.doesNotAccessMemory() || (callee && callee->isIntrinsic())) return CallKind::harmless;
  // std::to_string gives a number to vsnprintf.
  if ((!callee || callee->getName() == "vsnprintf") && is_part_of(call, "__to_xstring")) return CallKind::harmless;
  return callee && callee->isDeclarationForLinker() ? known_.kind_of(*callee) : CallKind::unknown;
}

bool Effects::may_launch(const Instruction& instruction) {
  const auto* call = dyn_cast<CallBase>(&instruction);
  if (!call) return false;
  if (const Function* callee = body_of(*call)) return may_launch(*callee);
  CallKind kind = kind_of(*call);
  return (kind == CallKind::launches || kind == CallKind::unknown) && !(call->doesNotReturn() && call->doesNotThrow());
}

bool Effects::allocates(const Instruction& instruction) {
  const auto* call = dyn_cast<CallBase>(&instruction);
  return call && kind_of(*call) == CallKind::allocates;
}

void Effects::find_launching_functions() {
  SmallVector<const Function*> found;
  for (const Function* function : functions)
    if (any_of(instructions(*function), [&](const Instruction& each) { return may_launch(each); }))
      found.push_back(function);
  while (!found.empty()) {
    const Function* callee = found.pop_back_val();
    if (!launching_.insert(callee).second) continue;
    for (const User* user : callee->users())
      if (const auto* call = dyn_cast<CallBase>(user); call && call->getCalledOperand() == callee)
        found.push_back(call->getFunction());
  }
}

bool Effects::may_be_resident(const Value& address) const {
  if (!address.getType()->isPointerTy()) return true;
  if (address.getType()->getPointerAddressSpace() != 0) return false;
  const Value* object = getUnderlyingObject(&address);
  if (const auto* global = dyn_cast<GlobalVariable>(object)) {
    Type* type = global->getValueType();
    std::uint64_t bytes = type->isSized() ? layout_.getTypeAllocSize(type).getFixedValue() : 0;
    return !global->isConstant() && (bytes == 0 || bytes > detail::small_object_bytes);
  }
  const auto* argument = dyn_cast<Argument>(object);
  return !isa<AllocaInst, ConstantPointerNull, UndefValue>(object) && !(argument && argument->hasByValAttr()) &&
         !is_virtual_table(object);
}

Check Effects::access(Action action, Value* address, Type* type) const {
  return {action, address, 0, nullptr, std::int64_t(layout_.getTypeStoreSize(type))};
}

void Effects::add_intrinsic(IntrinsicInst& call, SmallVectorImpl<Check>& checks) const {
  auto operand = [&](unsigned number) { return call.getArgOperand(number); };
  if (auto* memory = dyn_cast<MemIntrinsic>(&call)) {
    auto* length = dyn_cast<ConstantInt>(memory->getLength());
    bool is_short = length && length->getZExtValue() <= detail::short_access_bytes;
    auto add = [&](Action action, Value* address) {
      checks.push_back(
          {action, address, 0, is_short ? nullptr : memory->getLength(), is_short ? length->getSExtValue() : 0});
    };
    if (auto* copy = dyn_cast<MemTransferInst>(memory)) add(Action::read, copy->getRawSource());
    return add(is_short ? Action::write : Action::overwrite, memory->getRawDest());
  }
  switch (call.getIntrinsicID()) {
    case Intrinsic::masked_load:
    case Intrinsic::masked_expandload: return checks.push_back(access(Action::read, operand(0), call.getType()));
    case Intrinsic::masked_store:
    case Intrinsic::masked_compressstore:
      return checks.push_back(access(Action::write, operand(1), operand(0)->getType()));
    case Intrinsic::masked_gather:
      return checks.push_back(access(Action::read, operand(0), call.getType()->getScalarType()));
    case Intrinsic::masked_scatter:
      return checks.push_back(access(Action::write, operand(1), operand(0)->getType()->getScalarType()));
    case Intrinsic::readcyclecounter:
    case Intrinsic::readsteadycounter:
    case Intrinsic::x86_rdtsc:
    case Intrinsic::x86_rdtscp: return checks.push_back({Action::wait});
    case Intrinsic::prefetch:
    case Intrinsic::stacksave:
    case Intrinsic::stackrestore:
    case Intrinsic::vastart:
    case Intrinsic::vacopy:
    case Intrinsic::vaend: return;
    default:
      if (!call.isAssumeLikeIntrinsic() && !call.onlyAccessesInaccessibleMemory())
        checks.push_back({Action::synchronize});
  }
}

void Effects::add_call(CallBase& call, SmallVectorImpl<Check>& checks) {
  if (auto* intrinsic = dyn_cast<IntrinsicInst>(&call)) return add_intrinsic(*intrinsic, checks);
  if (auto* assembly = dyn_cast<InlineAsm>(call.getCalledOperand())) {
    if (touches_memory(*assembly)) checks.push_back({Action::synchronize});
    return;
  }
  for (unsigned number = 0; number < call.arg_size(); ++number)
    if (call.isByValArgument(number))
      checks.push_back(access(Action::read, call.getArgOperand(number), call.getParamByValType(number)));
  // The linker may pick another compiler's copy of an inline function. The check also tells the log the user's line.
  const Function* body = body_of(call);
  bool enters_library = body && is_in_library(body->getSubprogram()) && users_place(call.getDebugLoc());
  if (body && body->isDefinitionExact() && body->isDSOLocal() && !enters_library) return;
  if (CallKind kind = kind_of(call); kind != CallKind::unknown) return add_checks_for(call, kind, checks);
  // A function with versions is reached through a stub, and to take its address crashes LLVM's link-time optimiser.
  bool has_versions = isa<GlobalIFunc>(call.getCalledOperand()->stripPointerCastsAndAliases());
  checks.push_back({Action::call, has_versions ? nullptr : call.getCalledOperand()});
}

SmallVector<Check, 2> Effects::checks_for(Instruction& instruction) {
  SmallVector<Check, 2> checks;
  if (!instruction.mayReadOrWriteMemory()) return checks;
  if (synchronizes(instruction))
    checks.push_back({Action::synchronize});
  else if (auto* load = dyn_cast<LoadInst>(&instruction); load && !is_virtual_table(load))
    checks.push_back(access(Action::read, load->getPointerOperand(), load->getType()));
  else if (auto* store = dyn_cast<StoreInst>(&instruction))
    checks.push_back(access(Action::write, store->getPointerOperand(), store->getValueOperand()->getType()));
  else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction))
    checks.push_back(access(Action::write, instruction.getOperand(0), instruction.getOperand(1)->getType()));
  else if (auto* call = dyn_cast<CallBase>(&instruction))
    add_call(*call, checks);
  erase_if(checks,
           [&](const Check& check) { return check.action <= Action::reallocate && !may_be_resident(*check.address); });
  return checks;
}

}  // namespace lambent::compiler::residency
