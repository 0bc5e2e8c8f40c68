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

Value* address_of(IRBuilderBase& builder, const Check& check) {
  return builder.CreateAdd(builder.CreatePtrToInt(check.address, builder.getInt64Ty()), builder.getInt64(check.offset));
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
  Value* address = address_of(builder, check);
  Value* distance =
      builder.CreateSub(address, load_word(builder, addresses + offsetof(detail::watched_addresses, first)));
  return builder.CreateICmpULT(distance, load_word(builder, addresses + offsetof(detail::watched_addresses, count)));
}

// It keeps the caller's registers, so that the code around a check is compiled much as it would be without.
Function& CheckEmitter::gate(bool answers) {
  const StringRef name = answers ? "lambent.ask" : "lambent.check";
  if (Function* known = host_.getFunction(name)) return *known;
  IRBuilder<> builder(host_.getContext());
  Type *word = builder.getInt64Ty(), *readable_bytes = StructType::get(word, word);
  Type* parameters[] = {builder.getPtrTy(), word, builder.getInt32Ty(), builder.getPtrTy()};
  Function& gate =
      define_shared(host_, name, FunctionType::get(answers ? readable_bytes : builder.getVoidTy(), parameters, false));
  gate.setCallingConv(CallingConv::PreserveMost);
  gate.setDoesNotThrow();
  builder.SetInsertPoint(&gate.getEntryBlock());
  Value* answer = builder.CreateCall(
      host_.getOrInsertFunction("lambent_host_check", FunctionType::get(readable_bytes, parameters, false)),
      SmallVector<Value*>(make_pointer_range(gate.args())));
  answers ? builder.CreateRet(answer) : builder.CreateRetVoid();
  return gate;
}

Constant* CheckEmitter::file_name(const DILocation& place) {
  Constant*& known = file_names_[place.getFile()];
  if (known) return known;
  GlobalVariable* text = IRBuilder<>(host_.getContext()).CreateGlobalString(path_of(place), "lambent.file", 0, &host_);
  text->setNoSanitizeMetadata();
  return known = text;
}

CallInst* CheckEmitter::call_gate(IRBuilderBase& builder, const Check& check, Value* address, bool wants_answer) {
  const DILocation* place = check.place;
  if (check.offset != 0) address = builder.CreateConstGEP1_64(builder.getInt8Ty(), address, check.offset);
  Value* bytes = check.length ? builder.CreateZExt(check.length, builder.getInt64Ty()) : builder.getInt64(check.bytes);
  Value* what = builder.getInt32(std::uint32_t(check.action) | (place ? place->getLine() << detail::action_bits : 0));
  CallInst* call = builder.CreateCall(
      &gate(wants_answer),
      {address, bytes, what, place ? file_name(*place) : ConstantPointerNull::get(builder.getPtrTy())});
  call->setCallingConv(CallingConv::PreserveMost);
  call->setNoSanitizeMetadata();
  return call;
}

// Each such read keeps the runtime's last answer, so a gather from one of the host's arrays asks once.
void CheckEmitter::call_unless_readable(IRBuilderBase& builder, const Check& check, BasicBlock& before_loop) {
  Type* word = builder.getInt64Ty();
  IRBuilder<> early(&before_loop.getParent()->getEntryBlock().front());
  Value *first = early.CreateAlloca(word), *count = early.CreateAlloca(word);
  early.SetInsertPoint(before_loop.getTerminator());
  for (Value* each : {first, count}) early.CreateStore(early.getInt64(0), each)->setNoSanitizeMetadata();

  const auto load = [&](Value* variable) {
    LoadInst* value = builder.CreateLoad(word, variable);
    value->setNoSanitizeMetadata();
    return value;
  };
  Value* distance = builder.CreateSub(address_of(builder, check), load(first));
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(builder.CreateICmpUGE(distance, load(count)),
                                                   builder.GetInsertPoint(), /*Unreachable=*/false));
  Value* answer = call_gate(builder, check, check.address, /*wants_answer=*/true);
  builder.CreateStore(builder.CreateExtractValue(answer, 0), first)->setNoSanitizeMetadata();
  Value* starts = builder.CreateBinaryIntrinsic(Intrinsic::usub_sat, builder.CreateExtractValue(answer, 1),
                                                builder.getInt64(check.bytes - 1));
  builder.CreateStore(starts, count)->setNoSanitizeMetadata();
}

void CheckEmitter::call_runtime(IRBuilderBase& builder, const Check& check) {
  Constant* null = ConstantPointerNull::get(builder.getPtrTy());
  auto call = [&](Value* address) { call_gate(builder, check, address, /*wants_answer=*/false); };
  if (check.action == Action::leave)
    return call(builder.CreateIntrinsic(Intrinsic::returnaddress, {}, {builder.getInt32(0)}));
  if (!check.address) return call(null);
  auto* lanes = dyn_cast<FixedVectorType>(check.address->getType());
  if (!lanes) return call(check.address);
  for (unsigned lane : seq(lanes->getNumElements()))
    call(builder.CreateFreeze(builder.CreateExtractElement(check.address, lane)));
}

void CheckEmitter::emit(const Checks& checks, const WatchedBlocks& watched, const LoopBlocks& hot) {
  struct Group {
    ArrayRef<Check> checks;
    BasicBlock* before_loop;  // if that is one of the watched
    bool is_hot;
  };
  SmallVector<Group> groups;
  for (const Check& check : checks) {
    BasicBlock* before_loop = check.is_short_access() ? watched.lookup(check.before->getParent()) : nullptr;
    if (before_loop || groups.empty() || groups.back().before_loop || !can_join(check, groups.back().checks.front()))
      groups.push_back({check, before_loop, hot.contains(check.before->getParent())});
    else
      groups.back().checks = {groups.back().checks.begin(), &check + 1};
  }
  // From the last, so that each split moves few instructions.
  MDNode* unlikely = MDBuilder(host_.getContext()).createUnlikelyBranchWeights();
  DenseMap<Instruction*, Instruction*> tests;  // the first of those before each instruction
  for (const auto& [members, before_loop, is_hot] : reverse(groups)) {
    Instruction*& before = tests.try_emplace(members.front().before, members.front().before).first->second;
    Instruction* previous = before->getPrevNode();
    BasicBlock* block = before->getParent();
    IRBuilder<> builder(before);
    Value* condition = before_loop ? is_watched(builder, members.front()) : is_watching(builder);
    Instruction* end = SplitBlockAndInsertIfThen(condition, before, /*Unreachable=*/false, unlikely);
    for (const Check& check : members) {
      builder.SetInsertPoint(end);
      if (is_hot && !before_loop && check.is_short_access())
        builder.SetInsertPoint(SplitBlockAndInsertIfThen(is_watched(builder, check), end, /*Unreachable=*/false));
      if (is_hot && before_loop && check.action == Action::read)
        call_unless_readable(builder, check, *before_loop);
      else
        call_runtime(builder, check);
    }
    before = previous ? previous->getNextNode() : &block->front();
  }
}

}  // namespace lambent::compiler::residency
