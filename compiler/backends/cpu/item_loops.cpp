#include "backends/cpu/item_loops.hpp"

#include "analysis/item_memory.hpp"
#include "backends/cpu/function_builder.hpp"
#include "backends/cpu/row.hpp"
#include "backends/cpu/vector/streaming.hpp"
#include "ir/target.hpp"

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

std::vector<Shape> argument_shapes(const Function& item) {
  std::vector<Shape> shapes(item.arg_size(), Shape::uniform());
  shapes.back().stride = 1;
  return shapes;
}

class ItemLoops final : public Loops {
 public:
  ItemLoops(Kernel& kernel, PassRunner& passes)
      : kernel_(kernel),
        row_(*kernel.item, argument_shapes(*kernel.item), passes,
             make_loop_hints(kernel.module->getContext(),
                             {{"llvm.loop.parallel_accesses", mark_independent_accesses(kernel)}})) {
    row_.expect_long_rows(kernel.interface, passes);
  }

  Built build(const InstructionSet& set) override {
    FunctionBuilder builder(kernel_);
    SmallVector<Value*> parameters = builder.read_slots();
    bool is_vector = false;
    builder.emit_box([&](ArrayRef<FunctionBuilder::Bounds> box) {
      builder.emit_loops(box.drop_back(), [&](ArrayRef<Value*> indices) {
        is_vector = row_.emit(builder, set, box.back(), [&](Value* column) {
          return to_vector_of<Value*>(concat<Value* const>(parameters, indices, ArrayRef(column)));
        });
      });
    });
    builder.inline_calls();
    finish_streaming(builder.function(), builder.cache_bytes_per_item());
    return {&builder.function(), is_vector, !is_vector};
  }

  Report report() const override {
    Report report;
    row_.report(report, "the kernel");
    return report;
  }

 private:
  const Kernel& kernel_;
  Row row_;
};

}  // namespace

std::unique_ptr<Loops> make_item_loops(Kernel& kernel, PassRunner& passes) {
  return std::make_unique<ItemLoops>(kernel, passes);
}

}  // namespace lambent::compiler::cpu
