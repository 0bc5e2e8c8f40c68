#include "ir/local_memory.hpp"

#include "ir/access.hpp"
#include "ir/builtins.hpp"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/IR/CFG.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

constexpr StringLiteral local_attribute = "lambent-local";
constexpr StringLiteral renewal_kind = "lambent.renews";
constexpr StringLiteral dynamic_name = "lambent.dynamic";

std::uint64_t constant_argument(const CallInst& call, unsigned position) {
  return cast<ConstantInt>(call.getArgOperand(position))->getZExtValue();
}

bool touches_shared_memory(Instruction& instruction) {
  SmallVector<Access, 2> accesses = accesses_of(instruction);
  if (accesses.empty()) return isa<FenceInst>(instruction);
  return !all_of(accesses, is_private);
}

// Whether every path to `barrier` comes from a barrier or from the start without touching shared memory.
bool is_redundant(Instruction& barrier) {
  SmallPtrSet<BasicBlock*, 8> seen;
  SmallVector<std::pair<BasicBlock*, BasicBlock::reverse_iterator>> pending{
      {barrier.getParent(), std::next(barrier.getReverseIterator())}};
  while (!pending.empty()) {
    auto [block, from] = pending.pop_back_val();
    auto found = std::find_if(from, block->rend(), [&](Instruction& each) {
      return (&each != &barrier && builtin_of(each) == Builtin::barrier) || touches_shared_memory(each);
    });
    if (found != block->rend() && builtin_of(*found) != Builtin::barrier) return false;
    if (found == block->rend())
      for (BasicBlock* earlier : predecessors(block))
        if (seen.insert(earlier).second) pending.emplace_back(earlier, earlier->rbegin());
  }
  return true;
}

}  // namespace

GlobalVariable& add_local(Module& module, std::uint64_t bytes, Align alignment, const Twine& name) {
  auto* variable = new GlobalVariable(module, ArrayType::get(Type::getInt8Ty(module.getContext()), bytes), false,
                                      GlobalValue::ExternalLinkage, nullptr, name);
  variable->setAlignment(alignment);
  variable->addAttribute(local_attribute);
  return *variable;
}

bool is_local(const Value& value) {
  const auto* variable = dyn_cast<GlobalVariable>(&value);
  return variable && variable->hasAttribute(local_attribute);
}

GlobalVariable& dynamic_local(Module& module) {
  GlobalVariable* known = module.getNamedGlobal(dynamic_name);
  return known ? *known : add_local(module, 0, Align(detail::local_alignment), dynamic_name);
}

bool is_dynamic_local(const Value& value) { return is_local(value) && value.getName() == dynamic_name; }

std::uint64_t allocate_locals(Function& entry) {
  Module& module = *entry.getParent();
  SmallPtrSet<const BasicBlock*, 16> repeated;
  for (auto cycle = scc_begin(&entry); !cycle.isAtEnd(); ++cycle)
    if (cycle.hasCycle()) repeated.insert(cycle->begin(), cycle->end());

  for (CallInst* call : calls_of(Builtin::local, entry)) {
    StringRef name = call->getName().contains(".value") ? call->getName().split('.').first : "shared";
    GlobalVariable& local =
        add_local(module, constant_argument(*call, 0), Align(constant_argument(*call, 1)), "local." + name);
    // The next round's object has the same address, so no item may start on it while another still has this one.
    if (IRBuilder<> builder(call); repeated.contains(call->getParent()))
      emit_barrier(builder)->setMetadata(
          renewal_kind, MDNode::get(module.getContext(), MDString::get(module.getContext(), local.getName())));
    call->replaceAllUsesWith(&local);
    call->eraseFromParent();
  }

  std::uint64_t exchange_bytes = 0;
  for (CallInst* call : calls_of(Builtin::exchange, entry)) {
    exchange_bytes = std::max(exchange_bytes, constant_argument(*call, 0));
    call->replaceAllUsesWith(&dynamic_local(module));
    call->eraseFromParent();
  }
  return exchange_bytes;
}

GlobalVariable* local_renewed_at(const Instruction& barrier) {
  MDNode* name = barrier.getMetadata(renewal_kind);
  return name ? barrier.getParent()->getModule()->getGlobalVariable(cast<MDString>(name->getOperand(0))->getString())
              : nullptr;
}

std::uint64_t lay_out_locals(Module& module, function_ref<void(GlobalVariable&, std::uint64_t)> place) {
  std::uint64_t size = 0;
  for (GlobalVariable& variable : module.globals()) {
    if (!is_local(variable) || is_dynamic_local(variable)) continue;
    size = alignTo(size, variable.getAlign().valueOrOne());
    if (place) place(variable, size);
    size += variable.getValueType()->getArrayNumElements();
  }
  return size;
}

void remove_redundant_barriers(Function& item) {
  for (CallInst* barrier : calls_of(Builtin::barrier, item))
    if (is_redundant(*barrier)) barrier->eraseFromParent();
}

}  // namespace lambent::compiler
