#include "host/residency/emit.hpp"

#include "ir/diagnostics.hpp"

#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace lambent::compiler::residency {
namespace {

using namespace llvm;

// A check that only brings bytes back may come early, and so share the test of an earlier one.
bool can_join(const Check& check, const Check& first) {
  Instruction* start = first.before;
  auto is_known = [&](const Value* value) {
    const auto* instruction = dyn_cast_or_null<Instruction>(value);
    return !instruction || instruction->getParent() != start->getParent() || instruction->comesBefore(start);
  };
  if (check.before == start) return true;
  return (check.is_access() || check.action == Action::call) && check.before->getParent() == start->getParent() &&
         check.zone == first.zone && is_known(check.address) && is_known(check.length);
}

}  // namespace

Function& define_shared(Module& host, StringRef name, FunctionType* type) {
  Function& function = *Function::Create(type, GlobalValue::LinkOnceODRLinkage, name, host);
  function.setVisibility(GlobalValue::HiddenVisibility);
  function.setComdat(host.getOrInsertComdat(name));
  function.setUWTableKind(UWTableKind::Default);
  function.addFnAttr(Attribute::NoInline);
  function.addFnAttr(Attribute::DisableSanitizerInstrumentation);
  BasicBlock::Create(host.getContext(), "", &function);
  return function;
}

Value* CheckEmitter::load_word(IRBuilderBase& builder, std::size_t offset) {
  constexpr StringLiteral name = "lambent_watched";
  GlobalVariable* state = host_.getNamedGlobal(name);
  if (!state)
    state = new GlobalVariable(host_, ArrayType::get(builder.getInt8Ty(), sizeof(detail::watch_state)), false,
                               GlobalValue::ExternalLinkage, nullptr, name, nullptr, GlobalValue::InitialExecTLSModel);
  LoadInst* word =
      builder.CreateLoad(builder.getInt64Ty(), builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), state, offset));
  word->setNoSanitizeMetadata();
  return word;
}

Value* CheckEmitter::is_watching(IRBuilderBase& builder) {
  return builder.CreateIsNotNull(load_word(builder, offsetof(detail::watch_state, writes.count)));
}

Value* CheckEmitter::is_watched(IRBuilderBase& builder, const Check& check) {
  std::size_t addresses =
      check.action == Action::read ? offsetof(detail::watch_state, reads) : offsetof(detail::watch_state, writes);
  Value* address =
      builder.CreateAdd(builder.CreatePtrToInt(check.address, builder.getInt64Ty()), builder.getInt64(check.offset));
  Value* distance =
      builder.CreateSub(address, load_word(builder, addresses + offsetof(detail::watched_addresses, first)));
  return builder.CreateICmpULT(distance, load_word(builder, addresses + offsetof(detail::watched_addresses, count)));
}

// It keeps the caller's registers, so that the code around a check is compiled much as it would be without.
Function& CheckEmitter::gate() {
  constexpr StringLiteral name = "lambent.check";
  if (Function* known = host_.getFunction(name)) return *known;
  IRBuilder<> builder(host_.getContext());
  auto* type = FunctionType::get(
      builder.getVoidTy(), {builder.getPtrTy(), builder.getInt64Ty(), builder.getInt32Ty(), builder.getPtrTy()}, false);
  Function& gate = define_shared(host_, name, type);
  gate.setCallingConv(CallingConv::PreserveMost);
  gate.setDoesNotThrow();
  builder.SetInsertPoint(&gate.getEntryBlock());
  builder.CreateCall(host_.getOrInsertFunction("lambent_host_check", type),
                     SmallVector<Value*>(make_pointer_range(gate.args())));
  builder.CreateRetVoid();
  return gate;
}

Constant* CheckEmitter::file_name(const DILocation& place) {
  Constant*& known = file_names_[place.getFile()];
  if (known) return known;
  GlobalVariable* text = IRBuilder<>(host_.getContext()).CreateGlobalString(path_of(place), "lambent.file", 0, &host_);
  text->setNoSanitizeMetadata();
  return known = text;
}

void CheckEmitter::call_runtime(IRBuilderBase& builder, const Check& check) {
  const DILocation* place = check.place;
  Constant* null = ConstantPointerNull::get(builder.getPtrTy());
  auto call = [&](Value* address) {
    if (check.offset != 0) address = builder.CreateConstGEP1_64(builder.getInt8Ty(), address, check.offset);
    Value* bytes =
        check.length ? builder.CreateZExt(check.length, builder.getInt64Ty()) : builder.getInt64(check.bytes);
    Value* what = builder.getInt32(std::uint32_t(check.action) | (place ? place->getLine() << detail::action_bits : 0));
    CallInst* made = builder.CreateCall(&gate(), {address, bytes, what, place ? file_name(*place) : null});
    made->setCallingConv(CallingConv::PreserveMost);
    made->setNoSanitizeMetadata();
  };
  if (check.action == Action::leave)
    return call(builder.CreateIntrinsic(Intrinsic::returnaddress, {}, {builder.getInt32(0)}));
  if (!check.address) return call(null);
  auto* lanes = dyn_cast<FixedVectorType>(check.address->getType());
  if (!lanes) return call(check.address);
  for (unsigned lane : seq(lanes->getNumElements()))
    call(builder.CreateFreeze(builder.CreateExtractElement(check.address, lane)));
}

void CheckEmitter::emit(const Checks& checks, const LoopBlocks& watched, const LoopBlocks& hot) {
  struct Group {
    ArrayRef<Check> checks;
    bool tests_address;
    bool is_hot;
  };
  SmallVector<Group> groups;
  for (const Check& check : checks) {
    bool tests_address = check.is_short_access() && watched.contains(check.before->getParent());
    if (tests_address || groups.empty() || groups.back().tests_address ||
        !can_join(check, groups.back().checks.front()))
      groups.push_back({check, tests_address, !tests_address && hot.contains(check.before->getParent())});
    else
      groups.back().checks = {groups.back().checks.begin(), &check + 1};
  }
  // From the last, so that each split moves few instructions.
  MDNode* unlikely = MDBuilder(host_.getContext()).createUnlikelyBranchWeights();
  DenseMap<Instruction*, Instruction*> tests;  // the first of those before each instruction
  for (const auto& [members, tests_address, is_hot] : reverse(groups)) {
    Instruction*& before = tests.try_emplace(members.front().before, members.front().before).first->second;
    Instruction* previous = before->getPrevNode();
    BasicBlock* block = before->getParent();
    IRBuilder<> builder(before);
    Value* condition = tests_address ? is_watched(builder, members.front()) : is_watching(builder);
    Instruction* end = SplitBlockAndInsertIfThen(condition, before, /*Unreachable=*/false, unlikely);
    for (const Check& check : members) {
      builder.SetInsertPoint(end);
      if (is_hot && check.is_short_access())
        builder.SetInsertPoint(SplitBlockAndInsertIfThen(is_watched(builder, check), end, /*Unreachable=*/false));
      call_runtime(builder, check);
    }
    before = previous ? previous->getNextNode() : &block->front();
  }
}

}  // namespace lambent::compiler::residency
