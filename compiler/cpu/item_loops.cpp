#include "cpu/item_loops.hpp"

#include "cpu/function_builder.hpp"
#include "kernel/item_memory.hpp"
#include "kernel/target.hpp"

#include <llvm/IR/InstIterator.h>

namespace lambent::compiler::cpu {
namespace {

using namespace llvm;

constexpr std::size_t max_accesses = 256;

// In a loop marked parallel, LLVM gathers strided accesses into groups without asking whether that reorders two that
// conflict within one item. Such a loop is left to LLVM's own analysis and run-time checks.
bool is_safe_to_mark_parallel(const Kernel& kernel) {
  ItemMemory memory(kernel);
  ArrayRef<SharedAccess> accesses = memory.accesses();
  auto is_contiguous = [](const SharedAccess& access) {
    return access.address && std::abs(access.address->stride) <= access.size;
  };
  return accesses.size() <= max_accesses && none_of(accesses, [&](const SharedAccess& write) {
           return write.writes && any_of(accesses, [&](const SharedAccess& later) {
                    return !(is_contiguous(write) && is_contiguous(later)) && ItemMemory::conflict(write, later) &&
                           memory.may_follow(later, write);
                  });
         });
}

// Private arrays are reused from item to item, so one access to them leaves the loop unmarked.
MDNode* mark_independent_accesses(const Kernel& kernel) {
  MDNode* group = MDNode::getDistinct(kernel.item->getContext(), {});
  if (any_of(instructions(*kernel.item), IsaPred<AllocaInst>) || !is_safe_to_mark_parallel(kernel)) return group;
  for (Instruction& instruction : instructions(*kernel.item))
    if (instruction.mayReadOrWriteMemory()) instruction.setMetadata(LLVMContext::MD_access_group, group);
  return group;
}

}  // namespace

Function& build_item_loops(Kernel& kernel) {
  MDNode* hints = make_loop_hints(kernel.module->getContext(),
                                  {{"llvm.loop.parallel_accesses", mark_independent_accesses(kernel)}});
  FunctionBuilder builder(kernel);
  SmallVector<Value*> arguments = builder.read_slots();
  builder.emit_box(
      [&](ArrayRef<Value*> indices) {
        append_range(arguments, indices);
        builder.CreateCall(kernel.item, arguments);
      },
      hints);
  inline_everywhere(*std::exchange(kernel.item, nullptr));
  return builder.function();
}

}  // namespace lambent::compiler::cpu
