#include "backends/cpu/tiles/product.hpp"

#include "analysis/reuse.hpp"
#include "analysis/running_ahead.hpp"
#include "backends/cpu/own_math.hpp"
#include "backends/cpu/tiles/block.hpp"
#include "backends/cpu/tiles/tuning.hpp"
#include "backends/cpu/vector/normal_form.hpp"
#include "backends/cpu/vector/tuning.hpp"
#include "backends/cpu/vector/widen.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace lambent::compiler::cpu {
namespace {

using namespace llvm;

// A tile goes through these phases:
//   1. Each item runs up to the loop, without its stores. If it gets there, it says so and fills its slots.
//   2. For some steps at a time, the values of the rows and the columns are staged, and each block takes those steps.
//      A block is always whole. Its places that are no items, or did not get to the loop, compute what no one reads.
//   3. Each item runs, without the loop.
class Product final : public Tiling {
 public:
  Product(const TiledItem& item, const ItemLoop& loop, Axes axes, Reuse reuse, SmallVector<Slot> slots)
      : item_(item), loop_(loop), axes_(axes), reuse_(std::move(reuse)), slots_(std::move(slots)) {
    choose_sizes();
    Type* flag = Type::getInt32Ty(item.function->getContext());
    tile_is_live_ = workspace_.add(flag, 1, 1);
    live_rows_ = workspace_.add(flag, 1, tuning::product_rows);
    live_columns_ = workspace_.add(flag, 1, columns_);
    live_blocks_ = workspace_.add(flag, tuning::product_rows / tuning::product_block_rows, columns_);
    flag_bytes_ = workspace_.bytes();
    for (Slot& slot : slots_) slot.table = workspace_.add(slot.type(), tuning::product_rows, columns_);
    make_first_phase();
    for (Value* value : reuse_.of_rows) make_stage(*value, /*of_row=*/true);
    for (Value* value : reuse_.of_columns) make_stage(*value, /*of_row=*/false);
    last_ = make_last_phase(item, axes, loop, slots_);
  }

  Value* emit_test(FunctionBuilder& builder, ArrayRef<Value*> parameters, Box box) override {
    bool saves_gathers =
        any_of(staged_, [](const StagedValue& each) { return !each.of_row && each.stage.transposes(); });
    Value* fewest_steps = builder.getInt64(saves_gathers ? 2 : tuning::fewest_product_steps);
    return builder.CreateAnd({builder.CreateICmpUGE(emit_steps(builder, loop_, parameters), fewest_steps),
                              emit_reaches(builder, box[*axes_.down], tuning::fewest_product_rows),
                              emit_reaches(builder, box[axes_.across], tuning::fewest_product_columns)});
  }

  void emit(FunctionBuilder& builder, const InstructionSet& set, ArrayRef<Value*> parameters, Box box) override {
    Value* steps = emit_steps(builder, loop_, parameters);
    emit_tiles(builder, set, parameters, box, axes_, needs(), [&](Tile& tile) {
      builder.CreateMemSet(tile.workspace, builder.getInt8(0), flag_bytes_, Align(tuning::cache_line));
      tile.emit_all(*first_);
      Value* zero = builder.getInt64(0);
      Value* is_live = tile_is_live_.load(builder, tile_is_live_.address(builder, tile.workspace, zero, zero));
      builder.emit_pieces(builder.CreateSelect(builder.CreateIsNotNull(is_live), steps, zero), builder.getInt64(steps_),
                          [&](Value* first, Value* count) {
                            Tile piece = tile;
                            piece.first_step = first;
                            piece.steps = count;
                            emit_piece(piece);
                          });
      tile.emit_all(*last_);
    });
  }

  detail::cpu_tiles needs() const override {
    detail::cpu_tiles needs{workspace_.bytes(), {1, 1, 1}};
    needs.extents[*axes_.down] = tuning::product_rows;
    needs.extents[axes_.across] = columns_;
    return needs;
  }

  void report(Report& report) const override {
    report.emplace_back(
        formatv(
            "rows and columns of items share this loop's values, so it runs in tiles, with blocks in registers of {0}",
            join(blocks_, ", ")),
        loop_.body->getTerminator());
  }

 private:
  void choose_sizes() {
    auto bytes_of = [](const auto& values) {
      std::uint64_t bytes = 0;
      for (const Value* value : values) bytes += std::max<std::uint64_t>(size_in_table(*value->getType()), 4);
      return bytes;
    };
    std::uint64_t slot_bytes = 0;
    for (const Slot& slot : slots_) {
      widest_ = std::max<unsigned>(widest_, size_in_table(*slot.type()));
      slot_bytes += std::max<std::uint64_t>(size_in_table(*slot.type()), 4);
    }
    columns_ = alignTo(tuning::product_row_bytes / slot_bytes, tuning::strip_lanes);
    steps_ = alignTo(tuning::product_step_bytes / std::max(bytes_of(reuse_.of_rows), bytes_of(reuse_.of_columns)), 16);
  }

  unsigned block_columns() const { return tuning::cache_line / widest_; }

  void make_first_phase() {
    Phase first(item_, axes_, "before_loop");
    first.copy_item();
    first.SetInsertPoint(&keep_only_before(*first.copy_of(*loop_.before).getTerminator()));
    for (const Slot& slot : slots_)
      if (slot.first) slot.table.store(first, first.copy_of(slot.first), slot.address(first));
    auto set = [&](const Table& flags, Value* row, Value* column) {
      flags.store(first, first.getInt32(1), flags.address(first, first.get(Phase::workspace), row, column));
    };
    Value *zero = first.getInt64(0), *row = first.get(Phase::row), *column = first.get(Phase::column);
    set(tile_is_live_, zero, zero);
    set(live_rows_, zero, row);
    set(live_columns_, zero, column);
    set(live_blocks_, first.CreateUDiv(row, first.getInt64(tuning::product_block_rows)), column);
    first_ = first.finish();
    first_->treat_as_minor();
  }

  // A row's table has a column for each step, and a column's has a row. An idle place gets 1, which is never slow to
  // compute with, and soon makes a usual number of whatever its slots held.
  void make_stage(Value& value, bool of_row) {
    Type* type = value.getType();
    unsigned rows = of_row ? tuning::product_rows : steps_;
    Table table = workspace_.add(type, rows, of_row ? steps_ : columns_);
    Phase fill(item_, axes_, of_row ? "value_of_row" : "value_of_column");
    const Table& flags = of_row ? live_rows_ : live_columns_;
    Value* is_live = flags.load(fill, flags.address(fill, fill.get(Phase::workspace), fill.getInt64(0),
                                                    fill.get(of_row ? Phase::row : Phase::column)));
    BasicBlock *start = fill.GetInsertBlock(), *live = BasicBlock::Create(fill.getContext(), "live", &fill.function()),
               *end = BasicBlock::Create(fill.getContext(), "end", &fill.function());
    fill.CreateCondBr(fill.CreateIsNotNull(is_live), live, end);
    fill.SetInsertPoint(live);
    Value* computed = shared_values(loop_, fill, fill.get(of_row ? Phase::column : Phase::row))(&value);
    fill.CreateBr(end);
    fill.SetInsertPoint(end);
    PHINode* either = fill.CreatePHI(type, 2);
    either->addIncoming(computed, live);
    either->addIncoming(type->isFloatingPointTy() ? ConstantFP::get(type, 1) : Constant::getNullValue(type), start);
    table.store(fill, either, Stage::emit_destination(fill, table));
    fill.CreateRetVoid();
    staged_.push_back({&value, of_row, table, Stage(fill, table, rows, workspace_)});
  }

  unsigned choose_block_rows(VectorUnit unit, unsigned parts) const {
    constexpr unsigned temporaries = 2;
    unsigned free = unit.registers - temporaries - parts * std::min<unsigned>(reuse_.of_columns.size(), 2);
    unsigned rows = std::min<unsigned>({tuning::product_block_rows, unsigned(free / (parts * slots_.size())),
                                        unsigned(tuning::max_block_instructions / (parts * (reuse_.own.size() + 1)))});
    while (rows > 1 && tuning::product_block_rows % rows != 0) --rows;
    return std::max(rows, 1U);
  }

  void emit_piece(const Tile& tile) {
    FunctionBuilder& builder = tile.builder;
    Width width{tile.set.unit.bits / 8 / widest_, 0};
    width.parts = block_columns() / width.lanes;
    unsigned block_rows = choose_block_rows(tile.set.unit, width.parts);
    blocks_.push_back(formatv("{0} x {1} items for {2}", block_rows, width.items(), tile.set.name));
    Function& block = make_block(item_, axes_, loop_, reuse_.own, slots_, staged_, block_rows);
    inline_own_math(block, *item_.passes);
    normalize_control_flow(block, *item_.passes);
    Function& vectors = widen(Divergence(block, shapes_along(block)), tile.set.unit, width, /*is_partial=*/false);

    auto whole = [&](Value* count, unsigned granule) {
      Value* granules =
          builder.CreateUDiv(builder.CreateAdd(count, builder.getInt64(granule - 1)), builder.getInt64(granule));
      return builder.CreateMul(granules, builder.getInt64(granule));
    };
    Value *zero = builder.getInt64(0), *rows = whole(tile.rows, block_rows),
          *columns = whole(tile.columns, width.items());
    for (const StagedValue& each : staged_)
      each.of_row ? each.stage.emit(tile, rows, tile.steps) : each.stage.emit(tile, tile.steps, columns);
    // A strip of the columns' values stays in the first cache while all the rows' pass by.
    builder.emit_steps(zero, columns, width.items(), [&](Value* column) {
      builder.emit_steps(zero, rows, block_rows, [&](Value* row) {
        Value* flags = live_blocks_.address(
            builder, tile.workspace, builder.CreateUDiv(row, builder.getInt64(tuning::product_block_rows)), column);
        Value* any = builder.CreateOrReduce(
            builder.CreateAlignedLoad(FixedVectorType::get(live_blocks_.type, width.items()), flags, Align(4)));
        builder.emit_if(builder.CreateIsNotNull(any),
                        [&] { builder.CreateCall(&vectors, tile.arguments(row, column)); });
      });
    });
  }

  TiledItem item_;
  ItemLoop loop_;
  Axes axes_;
  Reuse reuse_;
  SmallVector<Slot> slots_;
  unsigned widest_ = 4, columns_ = 0, steps_ = 0;

  Workspace workspace_;
  Table tile_is_live_{}, live_rows_{}, live_columns_{}, live_blocks_{};
  std::uint64_t flag_bytes_ = 0;
  std::vector<StagedValue> staged_;
  std::unique_ptr<Row> first_, last_;
  SmallVector<std::string, 2> blocks_;
};

}  // namespace

std::unique_ptr<Tiling> tile_product(const TiledItem& item, const ItemLoop& loop) {
  for (unsigned across : reverse(seq(item.dimensions)))
    for (unsigned down : reverse(seq(across))) {
      std::optional<Reuse> reuse = find_reuse(loop, down, across);
      if (!reuse) continue;
      SmallVector<Slot> slots = slots_of(loop);
      for (Value* value : reuse->of_items) slots.push_back({{value, value, nullptr}});
      auto fits = [](const Value* value) { return Table::can_hold(*value->getType()); };
      if (can_detach(loop, slots) && all_of(reuse->of_rows, fits) && all_of(reuse->of_columns, fits) &&
          slots.size() + reuse->of_rows.size() + reuse->of_columns.size() <= tuning::max_product_values)
        return std::make_unique<Product>(item, loop, Axes{down, across}, std::move(*reuse), std::move(slots));
    }
  return nullptr;
}

}  // namespace lambent::compiler::cpu
