#include "backends/opencl/source/variables.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include <map>

namespace lambent::compiler::opencl {
namespace {

using namespace llvm;

// Bounds the quadratic test below.
constexpr std::size_t most_pairs_compared = 4096;

// Where the source needs a value. A folded user reads it later than the IR says: in the statement that it is part of.
class Life {
 public:
  Life(const Instruction& value, const Folded& folded) : value_(value) {
    add_readers(value, folded);
    SmallVector<const BasicBlock*> pending;
    for (const Instruction* reader : readers_) pending.push_back(reader->getParent());
    while (!pending.empty()) {
      const BasicBlock* block = pending.pop_back_val();
      if (block != value.getParent() && enters_.insert(block).second) append_range(pending, predecessors(block));
    }
  }

  // Whether assigning `other` to the same variable would destroy the value too soon.
  bool spans(const Instruction& other) const {
    const BasicBlock* block = other.getParent();
    bool is_local = value_.getParent() == block;
    if (isa<PHINode>(other)) return is_local ? isa<PHINode>(value_) : enters_.contains(block);
    if (is_local ? other.comesBefore(&value_) : !enters_.contains(block)) return false;
    return any_of(successors(block), [&](const BasicBlock* next) { return enters_.contains(next); }) ||
           any_of(readers_,
                  [&](const Instruction* reader) { return reader->getParent() == block && other.comesBefore(reader); });
  }

 private:
  void add_readers(const Value& value, const Folded& folded) {
    for (const Use& use : value.uses()) {
      const auto* user = cast<Instruction>(use.getUser());
      if (const auto* phi = dyn_cast<PHINode>(user))
        readers_.push_back(phi->getIncomingBlock(use)->getTerminator());
      else if (folded.contains(user))
        add_readers(*user, folded);
      else
        readers_.push_back(user);
    }
  }

  const Instruction& value_;
  SmallVector<const Instruction*> readers_;
  SmallPtrSet<const BasicBlock*, 8> enters_;
};

class Sharing {
 public:
  using Group = SmallVector<const Instruction*, 2>;

  explicit Sharing(const Folded& folded) : folded_(folded) {}

  // The values that share a variable with `value`. The first is a phi if any is.
  Group& group_of(const Instruction* value) {
    const Instruction* leader = leaders_.try_emplace(value, value).first->second;
    return groups_.try_emplace(leader, Group{leader}).first->second;
  }

  void try_to_share(const PHINode& phi, const Instruction& incoming) {
    Group& kept = group_of(&phi);
    Group& joining = group_of(&incoming);
    if (&kept == &joining || kept.size() * joining.size() > most_pairs_compared) return;
    for (const Instruction* first : kept)
      for (const Instruction* second : joining)
        if (life_of(first).spans(*second) || life_of(second).spans(*first)) return;
    for (const Instruction* member : joining) leaders_[member] = kept.front();
    kept.append(joining);
  }

 private:
  const Life& life_of(const Instruction* value) { return lives_.try_emplace(value, *value, folded_).first->second; }

  const Folded& folded_;
  DenseMap<const Instruction*, const Instruction*> leaders_;
  std::map<const Instruction*, Group> groups_;
  std::map<const Instruction*, Life> lives_;
};

std::string hint_for(const Sharing::Group& group) {
  for (bool phis_only : {true, false})
    for (const Instruction* value : group)
      if (StringRef name = plain_name(value->getName()); !name.empty() && (!phis_only || isa<PHINode>(value)))
        return name.str();
  const auto* load = dyn_cast<LoadInst>(group.front());
  const Value* array = load ? getUnderlyingObject(load->getPointerOperand()) : nullptr;
  if (array && array->hasName())
    return ((isa<Argument>(array) ? array->getName() : plain_name(array->getName())) + "_value").str();
  return "t";
}

}  // namespace

Variables assign_variables(const Function& function, const Folded& folded, const CTypes& types, Names& names) {
  auto is_assigned = [&](const Value* value) {
    return isa<Instruction>(value) && !isa<AllocaInst>(value) && !value->use_empty() && !folded.contains(value);
  };
  // Values that go round a loop come first, since a copy there is the most in the way.
  Sharing sharing(folded);
  ReversePostOrderTraversal<const Function*> order(&function);
  for (bool backwards : {true, false}) {
    SmallPtrSet<const BasicBlock*, 32> earlier;
    for (const BasicBlock* block : order) {
      for (const PHINode& phi : block->phis())
        for (auto [from, incoming] : zip(phi.blocks(), phi.incoming_values()))
          if (earlier.contains(from) != backwards && is_assigned(incoming))
            sharing.try_to_share(phi, *cast<Instruction>(incoming));
      earlier.insert(block);
    }
  }

  Variables variables;
  for (const Argument& parameter : function.args()) variables.names[&parameter] = names.claim(parameter.getName());
  for (const BasicBlock* block : order) {
    for (const Instruction& value : *block) {
      if (isa<AllocaInst>(value)) variables.names[&value] = names.claim(plain_name(value.getName()));
      if (!is_assigned(&value) || variables.names.contains(&value)) continue;
      const Sharing::Group& group = sharing.group_of(&value);
      std::string name = names.claim(hint_for(group));
      variables.locals[name] = types.of(&value);
      for (const Instruction* member : group) variables.names[member] = name;
    }
  }
  return variables;
}

}  // namespace lambent::compiler::opencl
