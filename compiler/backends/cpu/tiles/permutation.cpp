#include "backends/cpu/tiles/permutation.hpp"

#include "analysis/running_ahead.hpp"
#include "backends/cpu/tiles/stage.hpp"
#include "backends/cpu/tiles/tuning.hpp"
#include "backends/cpu/vector/cost.hpp"
#include "backends/cpu/vector/memory.hpp"
#include "backends/cpu/vector/normal_form.hpp"
#include "ir/access.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace lambent::compiler::cpu {
namespace {

using namespace llvm;

struct Choice {
  Axes axes;
  SmallVector<Instruction*> staged = {};
  double cost = 0;  // in gathers for each item
};

Choice weigh(Axes axes, const Divergence& down, const Divergence& across) {
  constexpr double scatter = 2, staged_load = 0.25;
  Choice choice{axes};
  for (Instruction& access : instructions(across.function())) {
    if (!is_scattered(access, across) || is_private(accesses_of(access).front())) continue;
    if (choice.staged.size() < tuning::max_permuted_loads && moves_along_memory(access, down) &&
        can_load_ahead(access, across.schedule().loops())) {
      choice.staged.push_back(&access);
      choice.cost += staged_load;
    } else {
      choice.cost += (isa<StoreInst>(access) ? scatter : 1) * frequency_of(*access.getParent(), across.schedule());
    }
  }
  return choice;
}

class Permutation final : public Tiling {
 public:
  Permutation(const TiledItem& item, const Choice& choice) : axes_(choice.axes), dimensions_(item.dimensions) {
    std::uint64_t widest = 1, item_bytes = 0;
    for (const Instruction* load : choice.staged) {
      widest = std::max(widest, size_in_table(*load->getType()));
      item_bytes += size_in_table(*load->getType());
      staged_.emplace_back("this reads across the vectors, so a tile of it is transposed first", load);
    }
    std::uint64_t rows = choice.staged.empty() ? tuning::strip_lanes : tuning::permuted_column_bytes / widest;
    std::uint64_t columns =
        choice.staged.empty() ? tuning::sweep_columns : alignTo(tuning::permuted_tile_bytes / (rows * item_bytes), 64);
    needs_.extents[*axes_.down] = std::int64_t(rows);
    needs_.extents[axes_.across] = std::int64_t(columns);

    Workspace workspace;
    Phase main(item, axes_, "tiled_item");
    main.copy_item();
    for (Instruction* load : choice.staged) {
      Table table = workspace.add(load->getType(), rows, columns);
      Phase fill(item, axes_, "staged_load");
      fill.copy_item();
      fill.SetInsertPoint(&keep_only_before(*fill.copy_of(*load).getNextNode()));
      table.store(fill, fill.copy_of(load), Stage::emit_destination(fill, table));
      stages_.emplace_back(fill, table, rows, workspace);

      main.SetInsertPoint(&main.copy_of(*load));
      main.copy_of(load)->replaceAllUsesWith(table.load(
          main, table.address(main, main.get(Phase::workspace), main.get(Phase::row), main.get(Phase::column))));
    }
    main_ = main.finish();
    main_->expect_long_rows(*item.interface, *item.passes, tuning::permuted_aligned_steps);
    needs_.workspace_bytes = workspace.bytes();
  }

  Value* emit_test(FunctionBuilder& builder, ArrayRef<Value*>, Box box) override {
    return builder.CreateAnd(
        emit_reaches(builder, box[*axes_.down], stages_.empty() ? 1 : tuning::fewest_permuted_rows),
        emit_reaches(builder, box[axes_.across], tuning::fewest_permuted_columns));
  }

  void emit(FunctionBuilder& builder, const InstructionSet& set, ArrayRef<Value*> parameters, Box box) override {
    emit_tiles(builder, set, parameters, box, axes_, needs_, [&](Tile& tile) {
      for (const Stage& stage : stages_) stage.emit(tile, tile.rows, tile.columns);
      tile.emit_all(*main_);
    });
  }

  detail::cpu_tiles needs() const override { return needs_; }

  void report(Report& report) const override {
    if (axes_.across != dimensions_ - 1)
      report.emplace_back(
          formatv("the vectors lie along dimension {0}, which follows memory better than the last", axes_.across));
    append_range(report, staged_);
    main_->report(report, "the kernel");
  }

 private:
  Axes axes_;
  unsigned dimensions_;
  detail::cpu_tiles needs_{0, {1, 1, 1}};
  std::vector<Stage> stages_;
  std::unique_ptr<Row> main_;
  Report staged_;
};

}  // namespace

std::unique_ptr<Tiling> tile_permutation(const TiledItem& original) {
  if (original.dimensions == 1) return nullptr;
  ValueToValueMapTy copies;
  TiledItem item = original;
  item.function = CloneFunction(original.function, copies);
  restore_extensions(*item.function);
  normalize_control_flow(*item.function, *item.passes);
  std::array<std::optional<Divergence>, 3> along;
  for (unsigned dimension : seq(item.dimensions))
    along[dimension].emplace(*item.function, shapes_along(*item.function, item.dimensions - dimension));

  std::optional<Choice> best;
  for (unsigned across : reverse(seq(item.dimensions)))
    for (unsigned down : reverse(seq(item.dimensions))) {
      if (down == across) continue;
      Choice choice = weigh({down, across}, *along[down], *along[across]);
      if (!best || choice.cost < best->cost) best = choice;
    }
  if (best->staged.empty() && best->axes.across == item.dimensions - 1) return nullptr;
  return std::make_unique<Permutation>(item, *best);
}

}  // namespace lambent::compiler::cpu
