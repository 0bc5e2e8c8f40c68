#include "backends/cpu/item_loops.hpp"

#include "analysis/item_memory.hpp"
#include "backends/cpu/function_builder.hpp"
#include "backends/cpu/row.hpp"
#include "backends/cpu/tiles/tiling.hpp"
#include "backends/cpu/vector/streaming.hpp"
#include "backends/cpu/vector/tuning.hpp"
#include "backends/cpu/vector_math.hpp"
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

// Emits `body` with the planes and the rows of each band of a box of three dimensions.
void emit_bands(FunctionBuilder& builder, ArrayRef<FunctionBuilder::Bounds> box,
                function_ref<void(ArrayRef<FunctionBuilder::Bounds>)> body) {
  constexpr std::uint64_t fewest_rows = 8;
  Value* fitting = builder.CreateUDiv(builder.getInt64(tuning::items_in_band), builder.emit_length(box[2]));
  Value* most = builder.CreateBinaryIntrinsic(Intrinsic::umax, fitting, builder.getInt64(fewest_rows));
  builder.emit_pieces(builder.emit_length(box[1]), most, [&](Value* first, Value* count) {
    Value* last = builder.CreateAdd(first, builder.CreateSub(count, builder.getInt64(1)));
    body({box[0], {builder.emit_index(box[1], first), builder.emit_index(box[1], last), box[1].is_signed}});
  });
}

class ItemLoops final : public Loops {
 public:
  ItemLoops(Kernel& kernel, PassRunner& passes)
      : kernel_(kernel),
        row_(*kernel.item, shapes_along(*kernel.item), passes,
             make_loop_hints(kernel.module->getContext(),
                             {{"llvm.loop.parallel_accesses", mark_independent_accesses(kernel)}})) {
    row_.expect_long_rows(kernel.interface, passes);
    auto runs_masked_code = [&](const auto& set) {
      return set.value().runs_masked_code && kernel.interface.has_isa(set.index());
    };
    if (any_of(enumerate(instruction_sets_of(*kernel.module)), runs_masked_code))
      tiling_ = choose_tiling(kernel, row_.shapes(), passes, obstacles_);
  }

  Built build(const InstructionSet& set) override {
    FunctionBuilder builder(kernel_);
    SmallVector<Value*> parameters = builder.read_slots();
    builder.emit_box([&](ArrayRef<FunctionBuilder::Bounds> box) {
      auto emit_rows = [&](ArrayRef<FunctionBuilder::Bounds> rows) {
        builder.emit_loops(rows, [&](ArrayRef<Value*> indices) {
          row_.emit(builder, set, box.back(), [&](Value* column) {
            return to_vector_of<Value*>(concat<Value* const>(parameters, indices, ArrayRef(column)));
          });
        });
      };
      auto by_whole_rows = [&] { runs_in_bands() ? emit_bands(builder, box, emit_rows) : emit_rows(box.drop_back()); };
      auto by_items = [&] {
        builder.emit_loops(
            box,
            [&](ArrayRef<Value*> indices) {
              builder.CreateCall(kernel_.item, to_vector_of<Value*>(concat<Value* const>(parameters, indices)));
            },
            make_loop_hints(builder.getContext(), {{"llvm.loop.disable_nonforced"}}));
      };
      auto by_rows = [&] {
        if (!is_brief() || box.size() == 1 || !set.runs_masked_code) return by_whole_rows();
        Value* is_thin = builder.CreateICmpULE(builder.emit_length(box.back()), builder.getInt64(tuning::thin_row));
        builder.emit_if(is_thin, by_items, by_whole_rows);
      };
      if (!tiling_ || !set.runs_masked_code) return by_rows();
      builder.has_vector_code = true;
      builder.emit_if(
          tiling_->emit_test(builder, parameters, box), [&] { tiling_->emit(builder, set, parameters, box); }, by_rows);
    });
    builder.inline_calls();
    finish_streaming(builder.function(), builder.cache_bytes_per_item());
    return {&builder.function(), builder.has_vector_code, builder.has_scalar_code};
  }

  Report report() const override {
    Report report;
    if (tiling_) {
      tiling_->report(report);
    } else {
      row_.report(report, "the kernel");
      append_range(report, obstacles_);
      if (runs_in_bands())
        report.emplace_back("a band of rows goes through several planes before the next, to stay in the cache");
    }
    return report;
  }

  detail::cpu_tiles tiles() const override {
    constexpr detail::cpu_tiles band{0, {16, 32, INT64_MAX}};
    return tiling_ ? tiling_->needs() : runs_in_bands() ? band : detail::cpu_tiles{};
  }

 private:
  // To set up a row of vectors would take longer than a few such items do.
  bool is_brief() const {
    const Function& item = row_.shapes().function();
    return item.getInstructionCount() <= tuning::max_unrolled_instructions &&
           row_.shapes().schedule().loops().empty() && none_of(instructions(item), has_vector_math);
  }
  bool runs_in_bands() const { return kernel_.interface.dimensions == 3 && row_.reads_many_rows(); }

  const Kernel& kernel_;
  Row row_;
  std::unique_ptr<Tiling> tiling_;
  Report obstacles_;
};

}  // namespace

std::unique_ptr<Loops> make_item_loops(Kernel& kernel, PassRunner& passes) {
  return std::make_unique<ItemLoops>(kernel, passes);
}

}  // namespace lambent::compiler::cpu
