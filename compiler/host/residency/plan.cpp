#include "host/residency/plan.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/IteratedDominanceFrontier.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

namespace lambent::compiler::residency {
namespace {

using namespace llvm;

using BlockSet = SmallPtrSet<BasicBlock*, 16>;

class Planner {
 public:
  Planner(Function& function, DominatorTree& dominators, Effects& effects)
      : function_(function), dominators_(dominators), effects_(effects) {}

  Checks plan() {
    for (BasicBlock& block : function_)
      if (any_of(block, [&](Instruction& each) { return effects_.may_launch(each); })) launching_.insert(&block);
    after_launches_ = reached_from(launching_);
    BlockSet sources = launching_;
    sources.insert(&function_.getEntryBlock());
    may_hold_arrays_ = reached_from(sources);
    may_hold_arrays_.insert(&function_.getEntryBlock());

    SmallVector<BasicBlock*> joins;
    ForwardIDFCalculator frontier(dominators_);
    frontier.setDefiningBlocks(launching_);
    frontier.calculate(joins);
    const BlockSet starts_zone(joins.begin(), joins.end());

    DenseMap<const BasicBlock*, unsigned> last_zones;
    for (DomTreeNode* node : depth_first(dominators_.getRootNode())) {
      BasicBlock* block = node->getBlock();
      zone_ = node->getIDom() && !starts_zone.contains(block) ? last_zones[node->getIDom()->getBlock()] : ++zones_;
      visit(*block);
      last_zones[block] = zone_;
    }
    return std::move(checks_);
  }

 private:
  // Nothing is on a device at a landing pad.
  static BlockSet reached_from(const BlockSet& sources) {
    BlockSet reached;
    SmallVector<BasicBlock*> pending(sources.begin(), sources.end());
    while (!pending.empty())
      for (BasicBlock* next : successors(pending.pop_back_val()))
        if (!next->isEHPad() && reached.insert(next).second) pending.push_back(next);
    return reached;
  }

  void visit(BasicBlock& block) {
    bool may_hold_arrays = may_hold_arrays_.contains(&block), has_launched = after_launches_.contains(&block);
    Instruction* tail_call = block.getTerminatingMustTailCall();
    for (Instruction& instruction : block) {
      // Otherwise, what is on a device was there when the function began, and so its caller has checks.
      if (has_launched && (tail_call ? &instruction == tail_call : isa<ReturnInst>(instruction)))
        add({Action::leave}, instruction);
      if (may_hold_arrays)
        for (const Check& check : effects_.checks_for(instruction)) add(check, instruction);
      if (effects_.may_launch(instruction)) {
        may_hold_arrays = has_launched = true;
        zone_ = ++zones_;
      } else if (effects_.allocates(instruction)) {
        new_memory_[&instruction] = zone_;
        if (may_hold_arrays) announce(cast<CallBase>(instruction));
      }
    }
  }

  void announce(CallBase& allocation) {
    const auto* invoke = dyn_cast<InvokeInst>(&allocation);
    if (allocation.isMustTailCall() || (invoke && !invoke->getNormalDest()->getSinglePredecessor())) return;
    Value* bytes = size_of_new_array(allocation);
    if (!bytes) return;
    add({Action::use_new_array, &allocation, 0, bytes}, **allocation.getInsertionPointAfterDef());
    announced_.insert(&allocation);
  }

  bool concerns_only_new_memory(const Check& check) const {
    if (check.action > Action::reallocate) return false;
    const Value* object = getUnderlyingObject(check.address);
    return new_memory_.lookup(object) == zone_ && (check.action == Action::read || !announced_.contains(object));
  }

  void add(Check check, Instruction& instruction) {
    check.before = &instruction;
    check.zone = zone_;
    check.place = users_place(instruction.getDebugLoc());
    if (concerns_only_new_memory(check)) return;
    if (check.is_short_access()) {
      APInt offset(64, 0);
      check.address = check.address->stripAndAccumulateConstantOffsets(function_.getDataLayout(), offset,
                                                                       /*AllowNonInbounds=*/true);
      check.offset = offset.getSExtValue();
    }
    if (check.is_short_access() || check.action == Action::call) {
      SmallVector<std::size_t, 2>& earlier = by_address_[{zone_, check.address}];
      // Few are looked at, so that the time stays linear.
      constexpr std::size_t most_candidates = 8;
      for (std::size_t number : reverse(ArrayRef(earlier).take_back(most_candidates)))
        if (absorb(checks_[number], check)) return;
      earlier.push_back(checks_.size());
    }
    checks_.push_back(check);
  }

  // To check more than is used does no harm, and so few bytes more cost nothing.
  bool absorb(Check& earlier, const Check& later) const {
    if (earlier.is_access() != later.is_access() ||
        !dominators_.dominates(earlier.before->getParent(), later.before->getParent()))
      return false;
    std::int64_t begin = std::min(earlier.offset, later.offset);
    std::int64_t end = std::max(earlier.offset + earlier.bytes, later.offset + later.bytes);
    bool adds_write = later.action == Action::write && earlier.action == Action::read;
    if (std::uint64_t(end - begin) > detail::short_access_bytes ||
        (adds_write && earlier.before->getParent() != later.before->getParent()))
      return false;
    if (adds_write) earlier.action = Action::write;
    earlier.offset = begin;
    earlier.bytes = end - begin;
    return true;
  }

  Function& function_;
  DominatorTree& dominators_;
  Effects& effects_;
  BlockSet launching_, after_launches_, may_hold_arrays_;
  unsigned zone_ = 0, zones_ = 0;
  DenseMap<const Value*, unsigned> new_memory_;  // with its zone
  SmallPtrSet<const Value*, 8> announced_;       // to the runtime, which must then see it written and freed
  DenseMap<std::pair<unsigned, const Value*>, SmallVector<std::size_t, 2>> by_address_;
  Checks checks_;
};

bool can_be_sure_of(const CallInst& call, const Function& caller) {
  constexpr unsigned argument_registers = 6;
  auto is_special = [](const AttributeList& attributes) {
    return any_of(ArrayRef<Attribute::AttrKind>{Attribute::ByVal, Attribute::StructRet, Attribute::InReg},
                  [&](Attribute::AttrKind kind) { return attributes.hasAttrSomewhere(kind); });
  };
  Type* result = caller.getReturnType();
  return call.getTailCallKind() == CallInst::TCK_Tail && call.getFunctionType() == caller.getFunctionType() &&
         call.getCallingConv() == caller.getCallingConv() && !caller.isVarArg() &&
         caller.arg_size() <= argument_registers &&
         (result->isVoidTy() || result->isIntOrPtrTy() || result->isDoubleTy()) &&
         call.getAttributes().getRetAttrs().hasAttribute(Attribute::SExt) == caller.hasRetAttribute(Attribute::SExt) &&
         call.getAttributes().getRetAttrs().hasAttribute(Attribute::ZExt) == caller.hasRetAttribute(Attribute::ZExt) &&
         !is_special(call.getAttributes()) && !is_special(caller.getAttributes());
}

}  // namespace

Checks plan_checks(Function& function, DominatorTree& dominators, Effects& effects) {
  return Planner(function, dominators, effects).plan();
}

void secure_tail_calls(Function& function, Effects& effects) {
  if (function.getFnAttribute("disable-tail-calls").getValueAsBool() || function.callsFunctionThatReturnsTwice())
    return;
  auto secure = [&](BasicBlock& block, const Value* result) {
    auto* call = dyn_cast_or_null<CallInst>(block.getTerminator()->getPrevNode());
    if (!call || (result && result != call) || !effects.may_launch(*call) || !can_be_sure_of(*call, function))
      return false;
    call->setTailCallKind(CallInst::TCK_MustTail);
    return true;
  };
  SmallVector<ReturnInst*> returns;
  for (BasicBlock& block : function)
    if (auto* exit = dyn_cast<ReturnInst>(block.getTerminator())) returns.push_back(exit);
  for (ReturnInst* exit : returns) {
    BasicBlock* last = exit->getParent();
    Value* result = exit->getReturnValue();
    if (secure(*last, result) || &*last->getFirstNonPHIOrDbg() != exit) continue;
    for (BasicBlock* block : SmallSetVector<BasicBlock*, 4>(pred_begin(last), pred_end(last))) {
      auto* branch = dyn_cast<BranchInst>(block->getTerminator());
      Value* returned = exit->getReturnValue();
      if (branch && branch->isUnconditional() &&
          secure(*block, returned ? returned->DoPHITranslation(last, block) : nullptr))
        FoldReturnIntoUncondBranch(exit, last, block);
    }
  }
  removeUnreachableBlocks(function);
}

}  // namespace lambent::compiler::residency
