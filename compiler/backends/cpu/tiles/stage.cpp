#include "backends/cpu/tiles/stage.hpp"

#include "backends/cpu/runtime_calls.hpp"
#include "backends/cpu/tiles/tuning.hpp"
#include "backends/cpu/vector/entry_values.hpp"
#include "backends/cpu/vector/memory.hpp"
#include "backends/cpu/vector/prefetch.hpp"
#include "backends/cpu/vector/tuning.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>

namespace lambent::compiler::cpu {
namespace {

using namespace llvm;

std::ptrdiff_t count_gathers(const Row& row) {
  return count_if(instructions(row.shapes().function()),
                  [&](const Instruction& each) { return is_scattered(each, row.shapes()); });
}

// Each run is too short for the processor to guess at.
void emit_prefetches(FunctionBuilder& builder, const Divergence& fill, ArrayRef<Value*> arguments, Value* length) {
  EntryValues known = find_entry_values(fill.function());
  EntryEvaluator evaluate(builder, arguments);
  const Value* workspace = fill.function().getArg(fill.function().arg_size() - Phase::parameters + Phase::workspace);
  for (Instruction& load : make_filter_range(instructions(fill.function()), IsaPred<LoadInst>)) {
    Value* pointer = load.getOperand(0);
    if (!moves_along_memory(load, fill) || fill(pointer).stride < 0 ||
        !known.contains(dyn_cast<Instruction>(pointer)) || getUnderlyingObject(pointer) == workspace)
      continue;
    Value* start = evaluate(pointer);
    Value* bytes = builder.CreateAdd(builder.CreateMul(length, builder.getInt64(fill(pointer).stride)),
                                     builder.getInt64(tuning::cache_line - 1));
    builder.emit_steps(builder.getInt64(0), bytes, tuning::cache_line,
                       [&](Value* offset) { emit_prefetch(builder, builder.CreatePtrAdd(start, offset)); });
  }
}

}  // namespace

// One of the two stays while the other runs, and the pointer makes up for it. So one function serves both ways.
Value* Stage::emit_destination(Phase& fill, const Table& table) {
  Value* place = fill.CreateAdd(fill.get(Phase::row), fill.get(Phase::column));
  return fill.CreatePtrAdd(fill.get(Phase::destination), fill.CreateMul(place, fill.getInt64(table.element_size())));
}

Stage::Stage(Phase& fill, const Table& table, std::uint64_t most_rows, Workspace& workspace)
    : table_(table), fill_(fill.finish()) {
  if (std::ptrdiff_t gathers = count_gathers(*fill_))
    if (std::unique_ptr<Row> down = fill.finish(Phase::row); count_gathers(*down) < gathers) {
      fill_ = std::move(down);
      strip_ = workspace.add(table.type, tuning::strip_lanes, most_rows);
    }
  fill_->treat_as_minor();
}

void Stage::emit_run(const Tile& tile, Value* number, Value* length, Value* start) const {
  FunctionBuilder& builder = tile.builder;
  Value* destination = builder.CreatePtrAdd(start, builder.CreateMul(number, builder.getInt64(-table_.element_size())));
  auto arguments = [&](Value* run, Value* place) {
    return strip_ ? tile.arguments(place, run, destination) : tile.arguments(run, place, destination);
  };
  emit_prefetches(builder, fill_->shapes(),
                  arguments(builder.CreateAdd(number, builder.getInt64(tuning::runs_ahead)), builder.getInt64(0)),
                  length);
  tile.emit_line(*fill_, length, [&](Value* place) { return arguments(number, place); });
}

void Stage::emit(const Tile& tile, Value* rows, Value* columns) const {
  FunctionBuilder& builder = tile.builder;
  Value* zero = builder.getInt64(0);
  if (!strip_) {
    builder.emit_steps(zero, rows, 1, [&](Value* row) {
      emit_run(tile, row, columns, table_.address(builder, tile.workspace, row, zero));
    });
    return;
  }
  builder.emit_pieces(columns, builder.getInt64(tuning::strip_lanes), [&](Value* first, Value* count) {
    builder.emit_steps(zero, count, 1, [&](Value* lane) {
      emit_run(tile, builder.CreateAdd(first, lane), rows, strip_->address(builder, tile.workspace, lane, zero));
    });
    call_runtime(builder, "lambent_transpose",
                 {table_.address(builder, tile.workspace, zero, first), builder.getInt64(table_.stride),
                  strip_->address(builder, tile.workspace, zero, zero), builder.getInt64(strip_->stride), count, rows,
                  builder.getInt64(table_.element_size())});
  });
}

}  // namespace lambent::compiler::cpu
