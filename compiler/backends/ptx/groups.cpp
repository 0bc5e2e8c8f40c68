#include "backends/ptx/groups.hpp"

#include "ir/builtins.hpp"
#include "ir/local_memory.hpp"
#include "versions/nvptx.hpp"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace lambent::compiler::ptx {
namespace {

using namespace llvm;

constexpr unsigned global_space = 1;
constexpr unsigned shared_space = 3;
constexpr unsigned warp_size = 32;
constexpr Align widest_access = Align::Constant<16>();

// A kernel may declare no more. The rest must be dynamic.
constexpr std::uint64_t most_declared_bytes = 48 << 10;

// Returns the bytes that the fixed ones then take.
std::uint64_t make_locals_dynamic(Module& module) {
  GlobalVariable& dynamic = dynamic_local(module);
  GlobalVariable& start = add_local(module, 0, Align(1), "start");
  auto move = [&](GlobalVariable& local, std::uint64_t offset) {
    if (&local == &start) return;
    IRBuilder<> builder(module.getContext());
    local.replaceAllUsesWith(builder.CreatePtrAdd(&start, builder.getInt64(offset)));
  };
  std::uint64_t bytes = alignTo(lay_out_locals(module, move), detail::local_alignment);
  move(dynamic, bytes);
  start.replaceAllUsesWith(&dynamic);
  return bytes;
}

void stop_after_fault(Instruction& before, Value* record) {
  IRBuilder<> builder(&before);
  Value* site = builder.CreateLoad(builder.getInt32Ty(), record, /*isVolatile=*/true);
  Instruction* end =
      SplitBlockAndInsertIfThen(builder.CreateIsNotNull(site), builder.GetInsertPoint(), /*Unreachable=*/true);
  ReplaceInstWithInst(end, ReturnInst::Create(before.getContext()));
}

// A thread that has exited no longer holds up a barrier, so a group only has to notice the fault. The barrier counts
// who came, because a look at the record after each one would have every thread of the card queue for one address.
void lower_barrier_beside_faults(CallInst& barrier, Value* record) {
  IRBuilder<> builder(&barrier);
  Value* expected = builder.getInt32(1);
  for (Intrinsic::ID extent : {Intrinsic::nvvm_read_ptx_sreg_ntid_x, Intrinsic::nvvm_read_ptx_sreg_ntid_y,
                               Intrinsic::nvvm_read_ptx_sreg_ntid_z})
    expected = builder.CreateMul(expected, builder.CreateIntrinsic(builder.getInt32Ty(), extent, {}));
  Value* arrived = emit_counting_barrier(builder);
  stop_after_fault(*SplitBlockAndInsertIfThen(builder.CreateICmpNE(arrived, expected), &barrier, false), record);
  barrier.eraseFromParent();
}

Value* read_counter(CallInst& call) {
  IRBuilder<> builder(&call);
  Value* address = call.getArgOperand(0);
  BasicBlock* before = call.getParent();
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(builder.CreateIsNotNull(address), &call, false));
  LoadInst* count = builder.CreateLoad(call.getType(), builder.CreateIntToPtr(address, builder.getPtrTy(global_space)));
  builder.SetInsertPoint(&call);
  PHINode* result = builder.CreatePHI(call.getType(), 2);
  result->addIncoming(builder.getInt64(0), before);
  result->addIncoming(count, count->getParent());
  return result;
}

// One vote for each bit. In this form ptxas makes three instructions of each; from LLVM's own code it makes seven, and
// the card's match instruction is slow when the lanes differ.
Value* match_byte(Value* word, Value* lanes, IRBuilder<>& builder) {
  Type* type = word->getType();
  InlineAsm* vote = InlineAsm::get(FunctionType::get(type, {type, type, type}, false),
                                   "{ .reg .pred p; .reg .b32 bit; and.b32 bit, $1, $2; setp.ne.u32 p, bit, 0; "
                                   "vote.sync.ballot.b32 $0, p, $3; @!p not.b32 $0, $0; }",
                                   "=r,r,n,r", /*hasSideEffects=*/true);
  Value* peers = lanes;
  for (unsigned bit = 0; bit < 8; ++bit) {
    CallInst* same = builder.CreateCall(vote, {word, builder.getInt32(1 << bit), lanes});
    same->setConvergent();
    same->setOnlyAccessesInaccessibleMemory();
    peers = builder.CreateAnd(peers, same);
  }
  return peers;
}

Value* lower(CallInst& call, Builtin builtin) {
  IRBuilder<> builder(&call);
  auto argument = [&](unsigned position) { return call.getArgOperand(position); };
  switch (builtin) {
    case Builtin::barrier: return emit_plain_barrier(builder);
    case Builtin::pause: return builder.CreateIntrinsic(Intrinsic::nvvm_nanosleep, {}, {argument(0)});
    case Builtin::sub_group_size: return builder.getInt32(warp_size);
    case Builtin::sub_group_barrier: return builder.CreateIntrinsic(Intrinsic::nvvm_bar_warp_sync, {}, {argument(0)});
    case Builtin::shuffle:
      return builder.CreateIntrinsic(Intrinsic::nvvm_shfl_sync_idx_i32, {},
                                     {argument(2), argument(0), argument(1), builder.getInt32(warp_size - 1)});
    case Builtin::ballot:
      return builder.CreateIntrinsic(Intrinsic::nvvm_vote_ballot_sync, {},
                                     {argument(1), builder.CreateIsNotNull(argument(0))});
    case Builtin::match_byte: return match_byte(argument(0), argument(1), builder);
    default: return read_counter(call);
  }
}

}  // namespace

std::uint64_t move_locals_to_shared_memory(Module& module) {
  std::uint64_t moved_bytes = lay_out_locals(module) > most_declared_bytes ? make_locals_dynamic(module) : 0;
  for (GlobalVariable& local : make_early_inc_range(module.globals())) {
    if (!is_local(local)) continue;
    bool is_dynamic = is_dynamic_local(local);
    auto* shared = new GlobalVariable(module, local.getValueType(), false,
                                      is_dynamic ? GlobalValue::ExternalLinkage : GlobalValue::InternalLinkage,
                                      is_dynamic ? nullptr : UndefValue::get(local.getValueType()), "shared", nullptr,
                                      GlobalValue::NotThreadLocal, shared_space);
    shared->setAlignment(std::max(local.getAlign().valueOrOne(), widest_access));
    local.replaceAllUsesWith(ConstantExpr::getAddrSpaceCast(shared, local.getType()));
    local.eraseFromParent();
  }
  return moved_bytes;
}

void lower_groups(Kernel& kernel) {
  if (!kernel.interface.faults.empty() && kernel.interface.items_may_stop_early) {
    for (CallInst* barrier : calls_of(Builtin::barrier, *kernel.item))
      lower_barrier_beside_faults(*barrier, kernel.record());
    for (CallInst* pause : calls_of(Builtin::pause, *kernel.item))
      stop_after_fault(*pause->getNextNode(), kernel.record());
  }
  for (Instruction* instruction : to_vector(make_pointer_range(instructions(*kernel.item)))) {
    Builtin builtin = builtin_of(*instruction);
    if (builtin == Builtin::none || builtin == Builtin::keep_resident) continue;
    instruction->replaceAllUsesWith(lower(*cast<CallInst>(instruction), builtin));
    instruction->eraseFromParent();
  }
}

}  // namespace lambent::compiler::ptx
