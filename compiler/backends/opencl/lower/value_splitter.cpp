#include "backends/opencl/lower/value_splitter.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>

namespace lambent::compiler::opencl {

using namespace llvm;

void ValueSplitter::run() {
  auto is_split = [&](const Value* value) { return splits(value->getType()); };
  SmallVector<Instruction*> originals;
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function_))
    for (Instruction& instruction : *block)
      if (is_split(&instruction) || any_of(instruction.operands(), is_split)) originals.push_back(&instruction);

  for (Instruction* original : originals) {
    builder.SetInsertPoint(original);
    std::string name = original->getName().str();
    original->setName("");
    Parts result = split(*original);
    for (Value* part : result)
      if (isa<Instruction>(part) && !part->hasName() && !part->getType()->isVoidTy()) part->setName(name);
    if (is_split(original))
      parts_[original] = std::move(result);
    else if (!original->use_empty())
      original->replaceAllUsesWith(result.front());
  }
  for (Instruction* original : originals)
    if (auto* phi = dyn_cast<PHINode>(original)) complete(*phi);
  for (Instruction* original : originals) original->dropAllReferences();
  for (Instruction* original : originals) original->eraseFromParent();
}

ValueSplitter::Parts ValueSplitter::parts(Value* value) {
  if (auto* constant = dyn_cast<Constant>(value); constant && splits(value->getType()))
    return split_constant(*constant);
  auto found = parts_.find(value);
  return found == parts_.end() ? Parts{value} : found->second;
}

ValueSplitter::Parts ValueSplitter::split(Instruction& instruction) {
  Parts result;
  if (auto* phi = dyn_cast<PHINode>(&instruction)) {
    for (Type* type : part_types(*phi)) result.push_back(builder.CreatePHI(type, phi->getNumIncomingValues()));
  } else if (auto* select = dyn_cast<SelectInst>(&instruction)) {
    Parts if_true = parts_for(select->getTrueValue(), *select);
    Parts if_false = parts_for(select->getFalseValue(), *select);
    for (auto [first, second] : zip(if_true, if_false))
      result.push_back(builder.CreateSelect(select->getCondition(), first, second));
  } else {
    result = lower(instruction);
  }
  return result;
}

void ValueSplitter::complete(PHINode& phi) {
  Parts phis = parts(&phi);
  SmallDenseMap<BasicBlock*, Parts> incoming;  // a switch may come in twice, and must bring the same values
  for (auto [block, value] : zip(phi.blocks(), phi.incoming_values())) {
    builder.SetInsertPoint(block->getTerminator());
    if (!incoming.contains(block)) incoming[block] = parts_for(value, phi);
    for (auto [part, part_value] : zip(phis, incoming[block])) cast<PHINode>(part)->addIncoming(part_value, block);
  }
}

}  // namespace lambent::compiler::opencl
