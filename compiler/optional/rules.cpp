#include "optional/rules.hpp"

#include "extract/printing.hpp"
#include "ir/loop_analyses.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>

namespace lambent::compiler {
namespace {

using namespace llvm;
using detail::kernel_rule;

// An item that faults runs again on the host, and prints there. A launch has room for only so much other output, which
// is left to complaints that some items make.
void check_printing(Function& item, Diagnostics& diagnostics) {
  PostDominatorTree followers(item);
  auto returns = [](BasicBlock* block) { return isa<ReturnInst>(block->getTerminator()); };
  for (Instruction& instruction : make_early_inc_range(instructions(item))) {
    BasicBlock* block = instruction.getParent();
    if (!calls_printf(instruction) && !prints_error(instruction)) continue;
    if (none_of(depth_first(block), returns) && instruction.use_empty() && calls_printf(instruction))
      instruction.eraseFromParent();
    else if (calls_printf(instruction) || followers.dominates(block, &item.getEntryBlock()))
      diagnostics.report(instruction, "prints", "store the values, and print them afterwards");
  }
}

// Unlike an update by compare-and-exchange, it tries one place again and again with the same value.
bool may_wait(const Instruction& instruction, const Loop& loop) {
  if (const auto* load = dyn_cast<LoadInst>(&instruction))
    return !load->isSimple() && loop.isLoopInvariant(load->getPointerOperand()) &&
           none_of(load->users(), IsaPred<AtomicCmpXchgInst>);
  return isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction) && !instruction.use_empty() &&
         loop.isLoopInvariant(instruction.getOperand(0)) &&
         loop.isLoopInvariant(instruction.getOperand(instruction.getNumOperands() - 1)) &&
         (isa<AtomicCmpXchgInst>(instruction) ||
          is_contained({AtomicRMWInst::Xchg, AtomicRMWInst::Or}, cast<AtomicRMWInst>(instruction).getOperation()));
}

// Items that share a warp or a vector make no progress while one of them waits.
void check_waiting(Function& item, Diagnostics& diagnostics) {
  if (none_of(instructions(item), [](const Instruction& each) { return each.isAtomic() || each.isVolatile(); })) return;
  LoopAnalyses analyses(item);
  for (Instruction& instruction : instructions(item))
    if (const Loop* loop = analyses.loops.getLoopFor(instruction.getParent()); loop && may_wait(instruction, *loop))
      diagnostics.report(instruction, "waits for another item, as at a lock", "use one atomic update instead");
}

}  // namespace

Rules::Rules(Function& item, const CaptureTree& tree, Diagnostics& diagnostics) : is_optional_(tree.is_optional) {
  for (const std::string& name : tree.thread_variables) rules_.emplace_back(kernel_rule::belongs_to_thread, name);
  for (Instruction& instruction : make_early_inc_range(instructions(item))) {
    auto* call = dyn_cast<CallInst>(&instruction);
    if (!call || call->getCalledOperand()->getName() != "lambent_rule") continue;
    StringRef name;
    getConstantStringInfo(call->getArgOperand(1), name);
    rules_.emplace_back(kernel_rule(cast<ConstantInt>(call->getArgOperand(0))->getZExtValue()), name);
    if (rules_.back().first == kernel_rule::keeps_state)
      diagnostics.report("may carry '" + name + "' from one iteration to the next", "declare it inside the loop");
    call->eraseFromParent();
  }
  if (is_optional_) check_printing(item, diagnostics);
}

bool Rules::covers(kernel_rule rule, StringRef path) const {
  SmallVector<StringRef> parts;
  SplitString(path, parts, ".[]->*()");
  return any_of(rules_, [&](const auto& each) {
    StringRef name = each.second;
    return each.first == rule &&
           (name.empty() || (name.consume_front(".") ? is_contained(parts, name) : !parts.empty() && parts[0] == name));
  });
}

void Rules::check_writes(Kernel& kernel, unsigned number, Diagnostics& diagnostics) const {
  Interface& interface = kernel.interface;
  ArrayParameter& array = interface.arrays[number];
  auto is_written_inside = [&](const NestedArray& each) {
    return each.array.written && StringRef(each.array.name).starts_with(array.name);
  };
  if (array.kind == detail::array_kind::arena || (!array.written && none_of(interface.nested, is_written_inside)))
    return;
  bool is_in_place = array.kind == detail::array_kind::in_place;
  if (covers(kernel_rule::reads_object, array.name) || (is_in_place && covers(kernel_rule::reads_value, array.name)))
    return diagnostics.report("changes its firstprivate copy of '" + array.name + "'",
                              "make it private, or declare it inside the loop");

  bool only_updates = covers(kernel_rule::only_updates, array.name);
  bool is_threads_own = only_updates || covers(kernel_rule::belongs_to_thread, array.name);
  if (!is_threads_own && !covers(kernel_rule::needs_proof, array.name)) return;
  if (is_threads_own) array.further_access |= detail::access_belongs_to_thread;
  interface.may_conflict = true;
  bool is_hopeless =
      interface.groups || interface.patterns.sites.empty() ||
      any_of(interface.patterns.sites, [&](const PatternSite& site) {
        const detail::access_pattern& pattern = site.facts;
        if (pattern.array != number || (pattern.facts & detail::pattern_writes) == 0) return false;
        if ((pattern.facts & detail::pattern_is_update) != 0) return !is_threads_own;
        return pattern.offset < 0 || only_updates || (is_threads_own && is_in_place && array.extent <= 8);
      });
  if (is_hopeless && is_threads_own)
    diagnostics.report("writes '" + array.name + "', of which each thread has its own",
                       "declare it inside the loop, or before the parallel region if all threads share it");
  else if (is_hopeless)
    diagnostics.report("writes '" + array.name + "' where no launch could prove that the iterations keep apart",
                       "write 'parallel for' at the loop itself, or 'collapse' for an inner loop");
}

void Rules::apply(Kernel& kernel, Diagnostics& diagnostics) const {
  kernel.interface.is_optional = is_optional_;
  if (is_optional_ && !kernel.interface.groups) check_waiting(*kernel.item, diagnostics);
  for (unsigned number = 0; !rules_.empty() && number < kernel.interface.arrays.size(); ++number)
    check_writes(kernel, number, diagnostics);
}

}  // namespace lambent::compiler
