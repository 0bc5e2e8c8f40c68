#include "optimize/straight_code.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

constexpr StringLiteral nothing_name = "lambent.nothing";
// As much as a GPU reads at once.
constexpr unsigned nothing_bytes = 16;
// All of these are then made for every item.
constexpr std::size_t most_straightened = 160;

GlobalVariable* nothing_in(Module& module) {
  if (GlobalVariable* known = module.getNamedGlobal(nothing_name)) return known;
  Constant* contents = Constant::getNullValue(ArrayType::get(Type::getInt8Ty(module.getContext()), nothing_bytes));
  auto* nothing =
      new GlobalVariable(module, contents->getType(), true, GlobalValue::PrivateLinkage, contents, nothing_name);
  nothing->setAlignment(Align(nothing_bytes));
  return nothing;
}

bool can_be_disarmed(const Instruction& instruction) {
  if (const auto* load = dyn_cast<LoadInst>(&instruction))
    return load->isSimple() && load->getAlign() <= nothing_bytes &&
           load->getDataLayout().getTypeStoreSize(load->getType()) <= nothing_bytes &&
           isa<Argument>(getUnderlyingObject(load->getPointerOperand(), 0));
  return isa<PHINode, BranchInst, AssumeInst>(instruction) || instruction.isIntDivRem() ||
         isSafeToSpeculativelyExecute(&instruction);
}

void disarm(Instruction& instruction, Value* is_reached) {
  IRBuilder<> builder(&instruction);
  instruction.dropUBImplyingAttrsAndMetadata();
  if (isa<LoadInst>(instruction))
    instruction.setOperand(
        0, builder.CreateSelect(is_reached, instruction.getOperand(0), nothing_in(*instruction.getModule())));
  else if (!isSafeToSpeculativelyExecute(&instruction))
    instruction.setOperand(
        1, builder.CreateSelect(is_reached, instruction.getOperand(1), ConstantInt::get(instruction.getType(), 1)));
}

// A phi's one value that is not 0, if that is loaded on the way to it. Once disarmed, the load gives the 0 by itself.
Instruction* load_or_zero(const PHINode& phi) {
  Instruction* found = nullptr;
  for (auto [value, from] : zip(phi.incoming_values(), phi.blocks())) {
    if (isa<Constant>(value) && cast<Constant>(value)->isNullValue()) continue;
    Value* source = value;
    while (isa<ZExtInst, SExtInst, BitCastInst>(source)) source = cast<CastInst>(source)->getOperand(0);
    if (found || !isa<LoadInst>(source) || cast<LoadInst>(source)->getParent() != from || !from->getUniqueSuccessor())
      return nullptr;
    found = cast<Instruction>(value);
  }
  return found;
}

// They are in reverse post-order, and only the last may lead back or out.
bool straighten_blocks(ArrayRef<BasicBlock*> blocks, const DominatorTree& dominators) {
  BasicBlock *first = blocks.front(), *last = blocks.back();
  std::size_t size = 0;
  for (auto [number, block] : enumerate(blocks.drop_back())) {
    auto comes_later = [&, rest = blocks.drop_front(number + 1)](BasicBlock* next) { return is_contained(rest, next); };
    if (!isa<BranchInst>(block->getTerminator()) || !all_of(successors(block), comes_later)) return false;
    if (dominators.dominates(block, last)) continue;
    if (!all_of(*block, can_be_disarmed)) return false;
    size += block->size();
  }
  if (first == last || size > most_straightened) return false;

  for (BasicBlock* block : blocks.drop_front())
    for (PHINode& phi : make_early_inc_range(block->phis()))
      if (Instruction* load = load_or_zero(phi); load && !dominators.dominates(load->getParent(), last)) {
        phi.replaceAllUsesWith(load);
        phi.eraseFromParent();
      }
  Instruction* end = first->getTerminator();
  IRBuilder<> builder(end);
  DenseMap<const BasicBlock*, Value*> reached{{first, builder.getTrue()}};
  auto comes_from = [&](BasicBlock* from, BasicBlock* to) {
    auto* branch = cast<BranchInst>(from->getTerminator());
    if (from->getUniqueSuccessor()) return reached[from];
    Value* condition =
        branch->getSuccessor(0) == to ? branch->getCondition() : builder.CreateNot(branch->getCondition());
    return isa<Constant>(reached[from]) ? condition : builder.CreateLogicalAnd(reached[from], condition);
  };
  for (BasicBlock* block : blocks.drop_front()) {
    bool is_certain = dominators.dominates(block, last);
    Value* is_reached = is_certain ? builder.getTrue() : nullptr;
    for (BasicBlock* from : predecessors(block))
      if (!is_certain)
        is_reached = is_reached ? builder.CreateOr(is_reached, comes_from(from, block)) : comes_from(from, block);
    reached[block] = is_reached;
    for (Instruction& instruction : make_early_inc_range(drop_end(*block))) {
      if (auto* phi = dyn_cast<PHINode>(&instruction)) {
        Value* chosen = phi->getIncomingValue(0);
        for (auto [value, from] : drop_begin(zip(phi->incoming_values(), phi->blocks())))
          chosen = builder.CreateSelect(comes_from(from, block), value, chosen);
        phi->replaceAllUsesWith(chosen);
      }
      if (isa<PHINode, AssumeInst>(instruction)) {
        instruction.eraseFromParent();
        continue;
      }
      instruction.moveBefore(end);
      if (!is_certain) disarm(instruction, is_reached);
    }
  }
  last->replaceSuccessorsPhiUsesWith(first);
  last->getTerminator()->moveBefore(end);
  end->eraseFromParent();
  for (BasicBlock* block : blocks.drop_front()) block->dropAllReferences();
  for (BasicBlock* block : blocks.drop_front()) block->eraseFromParent();
  return true;
}

}  // namespace

bool straighten(Function& function) {
  ReversePostOrderTraversal order(&function);
  return straighten_blocks(to_vector(order), DominatorTree(function));
}

bool straighten_loops(Function& function) {
  bool has_changed = false;
  LoopInfo loops((DominatorTree(function)));
  for (Loop* loop : loops) {
    if (!loop->isInnermost()) continue;
    LoopBlocksRPO order(loop);
    order.perform(&loops);
    has_changed |= straighten_blocks(to_vector(order), DominatorTree(function));
  }
  return has_changed;
}

GuardedAddress look_through_guard(Value* pointer) {
  auto* choice = dyn_cast<SelectInst>(pointer);
  auto is_nothing = [&](unsigned arm) {
    return choice->getOperand(arm)->stripPointerCasts()->getName().starts_with(nothing_name);
  };
  if (!choice || (!is_nothing(1) && !is_nothing(2))) return {pointer};
  return {choice->getOperand(is_nothing(1) ? 2 : 1), choice->getCondition()};
}

}  // namespace lambent::compiler
