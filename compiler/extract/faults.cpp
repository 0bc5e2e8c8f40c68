#include "extract/faults.hpp"

#include "extract/printing.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Local.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

constexpr StringLiteral marker_prefix = "lambent.fault:";

std::optional<StringRef> string_argument(const CallInst& call, unsigned position) {
  StringRef text;
  if (position < call.arg_size() && call.getArgOperand(position)->getType()->isPointerTy() &&
      getConstantStringInfo(call.getArgOperand(position), text))
    return text;
  return std::nullopt;
}

std::string describe_throw(const CallInst& call) {
  std::string type = demangle(call.getArgOperand(1)->getName());
  StringRef name = type;
  name.consume_front("typeinfo for ");
  for (const User* user : call.getArgOperand(0)->users())
    if (const auto* constructor = dyn_cast<CallInst>(user); constructor && constructor != &call)
      if (std::optional<StringRef> message = string_argument(*constructor, 1))
        return ("threw " + name + "(\"" + *message + "\")").str();
  return ("threw " + name).str();
}

std::optional<std::string> describe_fault(const CallInst& call, const Function& callee, bool has_definition) {
  if (callee.getName() == "__cxa_throw") return describe_throw(call);
  if (callee.getIntrinsicID() == Intrinsic::trap) return "reached a trap";
  if (callee.getName() == "MPI_Abort") return "called MPI_Abort";
  if (!callee.doesNotReturn() && !call.doesNotReturn()) return std::nullopt;

  std::string spelled = short_name(callee.getName());
  StringRef name = spelled;
  if (name == "__assert_fail" || name == "std::__glibcxx_assert_fail")
    return ("failed the assertion `" + string_argument(call, name == "__assert_fail" ? 0 : 3).value_or("?") + "`")
        .str();
  if (name.consume_front("std::__throw_")) {
    name.consume_back("_fmt");
    return ("threw std::" + name).str();
  }
  if (has_definition) return std::nullopt;
  return ("called " + name).str();
}

// Such as what is left of a sanitizer's report.
bool is_never_reached(BasicBlock& block) {
  return isa<UnreachableInst>(block.getTerminator()) && none_of(block, IsaPred<CallInst>);
}

Instruction* fault_in(BasicBlock& block) {
  auto found = find_if(block, is_fault);
  return found == block.end() ? nullptr : &*found;
}

}  // namespace

CallInst* emit_fault(IRBuilderBase& builder, const Twine& what) {
  Module& module = *builder.GetInsertBlock()->getModule();
  FunctionCallee marker = module.getOrInsertFunction((marker_prefix + what).str(), builder.getVoidTy());
  cast<Function>(marker.getCallee())->setDoesNotReturn();
  cast<Function>(marker.getCallee())->addFnAttr(Attribute::NoMerge);
  return builder.CreateCall(marker);
}

bool is_fault(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  return call && call->getCalledOperand()->getName().starts_with(marker_prefix);
}

void mark_faults(Function& function, function_ref<bool(const Function&)> has_definition) {
  for (BasicBlock& block : function) {
    for (Instruction& instruction : block) {
      auto* call = dyn_cast<CallInst>(&instruction);
      if (!call || !call->getCalledFunction() || is_fault(*call)) continue;
      const Function& callee = *call->getCalledFunction();
      if (std::optional<std::string> what = describe_fault(*call, callee, has_definition(callee))) {
        IRBuilder<> builder(call);
        emit_fault(builder, *what);
        changeToUnreachable(call);
        break;
      }
    }
  }
}

void cut_before_faults(Function& function) {
  // For each block, the one fault that all its paths end in, or null. A block without an entry has no known end yet.
  DenseMap<BasicBlock*, Instruction*> fate;
  for (bool changed = true; changed;) {
    changed = false;
    for (BasicBlock* block : post_order(&function)) {
      if (is_never_reached(*block)) continue;
      std::optional<Instruction*> end;
      if (Instruction* own = fault_in(*block); own || succ_empty(block))
        end = own;
      else
        for (BasicBlock* next : successors(block))
          if (auto known = fate.find(next); known != fate.end()) {
            // What is printed on the way to a fault is worth keeping.
            Instruction* theirs = any_of(*next, calls_printf) ? nullptr : known->second;
            end = !end || *end == theirs ? theirs : nullptr;
          }
      if (!end) continue;
      auto [entry, is_new] = fate.try_emplace(block, *end);
      changed |= is_new || std::exchange(entry->second, *end) != *end;
    }
  }

  SmallVector<Instruction*> cuts;
  for (BasicBlock& block : function) {
    Instruction* fault = fate.lookup(&block);
    if (!fault) continue;
    auto last_print = find_if(reverse(block), calls_printf);
    cuts.push_back(last_print == block.rend() ? block.getFirstNonPHI() : last_print->getNextNode());
    fault->clone()->insertBefore(cuts.back());
  }
  for (Instruction* cut : cuts) changeToUnreachable(cut);
  if (!cuts.empty()) removeUnreachableBlocks(function);
}

FaultExit add_fault_exit(Function& item, Value* record, ArrayRef<Value*> indices) {
  LLVMContext& context = item.getContext();
  BasicBlock* claim = BasicBlock::Create(context, "fault", &item);
  BasicBlock* describe = BasicBlock::Create(context, "first_fault", &item);
  BasicBlock* stop = BasicBlock::Create(context, "stop", &item);
  IRBuilder<> builder(claim);
  PHINode* site = builder.CreatePHI(builder.getInt32Ty(), 0, "fault_site");
  Value* outcome = builder.CreateAtomicCmpXchg(record, builder.getInt32(0), site, Align(8), AtomicOrdering::Monotonic,
                                               AtomicOrdering::Monotonic);
  builder.CreateCondBr(builder.CreateExtractValue(outcome, 1), describe, stop);
  builder.SetInsertPoint(describe);
  for (auto [dimension, index] : enumerate(indices))
    builder.CreateStore(
        builder.CreateZExt(index, builder.getInt64Ty()),
        builder.CreatePtrAdd(record, builder.getInt64(offsetof(detail::fault_record, index) + 8 * dimension)));
  BranchInst* end_of_description = builder.CreateBr(stop);
  builder.SetInsertPoint(stop);
  builder.CreateRetVoid();
  return {site, end_of_description};
}

void lower_faults(Function& item, Value* record, ArrayRef<Value*> indices, Interface& interface,
                  const Diagnostics& diagnostics) {
  SmallVector<CallInst*> faults;
  for (BasicBlock& block : item)
    if (Instruction* fault = fault_in(block)) faults.push_back(cast<CallInst>(fault));
  if (faults.empty()) return;

  PHINode* site = add_fault_exit(item, record, indices).site;
  for (CallInst* fault : faults) {
    FaultSite found{fault->getCalledOperand()->getName().drop_front(marker_prefix.size()).str(),
                    diagnostics.user_place(*fault)};
    auto same = find_if(interface.faults,
                        [&](const FaultSite& other) { return other.what == found.what && other.place == found.place; });
    std::size_t number = same - interface.faults.begin() + 1;
    if (same == interface.faults.end()) interface.faults.push_back(std::move(found));

    BasicBlock* block = fault->getParent();
    changeToUnreachable(fault);
    block->getTerminator()->eraseFromParent();
    BranchInst::Create(site->getParent(), block);
    site->addIncoming(ConstantInt::get(site->getType(), number), block);
  }
}

}  // namespace lambent::compiler
