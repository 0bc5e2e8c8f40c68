#include "backends/cpu/vector/transposition.hpp"

#include "backends/cpu/runtime_calls.hpp"
#include "backends/cpu/vector/prefetch.hpp"
#include "backends/cpu/vector/tuning.hpp"

#include <llvm/Analysis/VectorUtils.h>

namespace lambent::compiler::cpu {
namespace {

using namespace llvm;

constexpr StringLiteral marker = "lambent.transposition";
constexpr unsigned cheap_shuffle_bytes = 16;  // those that stay within such a part of a register

bool is_inlined(std::uint64_t element_size) { return element_size >= 4; }

// Of each square of `rows.size()` elements that lie side by side in all the rows.
SmallVector<Value*> transpose_squares(LaneBuilder& builder, SmallVector<Value*> rows) {
  unsigned side = rows.size(), lanes = builder.width.lanes;
  for (unsigned width = 1; width < side; width *= 2) {
    SmallVector<Value*> zipped;
    for (unsigned row : seq(side)) {
      SmallVector<int> picks;
      for (unsigned lane : seq(lanes))
        picks.push_back(int(lane % 2 * lanes + lane / side * side + row % 2 * side / 2 + lane % side / 2));
      zipped.push_back(builder.CreateShuffleVector(rows[row / 2], rows[row / 2 + side / 2], picks));
    }
    rows = zipped;
  }
  return rows;
}

// The processor then overlaps it with the steps before, which mostly wait for one another.
void emit_whole_piece(LaneBuilder& builder, const Transposition& move, Value* done) {
  unsigned side = cheap_shuffle_bytes / move.size, lanes = builder.width.lanes;
  Type* element = move.size == 4 ? builder.getFloatTy() : builder.getDoubleTy();
  Value* offset = builder.CreateMul(done, builder.getInt64(move.size));
  // Short runs most likely follow one another, and then those of the next vector are wanted.
  Value* bytes = builder.CreateMul(builder.lane_of(move.steps, builder.getInt32(0)), builder.getInt64(move.size));
  Value* ahead = builder.CreateSelect(builder.CreateICmpULT(bytes, builder.getInt64(4 * tuning::run_prefetch_distance)),
                                      builder.CreateMul(bytes, builder.getInt64(builder.width.items())),
                                      builder.getInt64(tuning::run_prefetch_distance));
  for (unsigned part : seq(builder.width.parts)) {
    SmallVector<Value*> runs;
    for (unsigned lane : seq(lanes)) {
      runs.push_back(builder.CreatePtrAdd(builder.lane_of(move.start, builder.getInt32(part * lanes + lane)), offset));
      emit_prefetch(builder, builder.CreatePtrAdd(runs.back(), ahead));
    }
    for (unsigned first = 0; first < steps_in_piece(move.size); first += side) {
      auto in_run = [&](unsigned lane) { return builder.CreateConstGEP1_64(element, runs[lane], first); };
      auto in_piece = [&](unsigned row) {
        return builder.CreateConstGEP1_64(element, builder.scalar(move.piece),
                                          (first + row) * builder.width.items() + part * lanes);
      };
      SmallVector<Value*> rows;
      for (unsigned row : seq(side)) {
        SmallVector<Value*> parts;
        for (unsigned lane = row; !move.writes && lane < lanes; lane += side)
          parts.push_back(builder.CreateAlignedLoad(FixedVectorType::get(element, side), in_run(lane), Align(1)));
        rows.push_back(move.writes ? builder.CreateAlignedLoad(builder.vector_type(element), in_piece(row), Align(1))
                                   : builder.joined(parts));
      }
      for (auto [row, values] : enumerate(transpose_squares(builder, rows))) {
        if (!move.writes) builder.CreateAlignedStore(values, in_piece(row), Align(1));
        for (unsigned lane = row; move.writes && lane < lanes; lane += side)
          builder.CreateAlignedStore(builder.CreateShuffleVector(values, createSequentialMask(lane - row, side, 0)),
                                     in_run(lane), Align(1));
      }
    }
  }
}

void emit_any_piece(LaneBuilder& builder, const Transposition& move, Value* active, Value* done) {
  auto listed = [&](Value* original) {
    Value* lanes = builder.joined(builder.vectors(original));
    AllocaInst* list = builder.add_variable(lanes->getType(), Align(8), "list");
    builder.CreateAlignedStore(lanes, list, list->getAlign());
    return list;
  };
  call_runtime(builder, move.writes ? "lambent_write_runs" : "lambent_read_runs",
               {builder.scalar(move.piece), listed(move.start), listed(move.steps), active,
                builder.getInt64(builder.width.items()), done, builder.getInt64(steps_in_piece(move.size)),
                builder.getInt64(move.size)});
}

}  // namespace

std::uint64_t steps_in_piece(std::uint64_t element_size) {
  return is_inlined(element_size) ? tuning::cache_line / element_size : tuning::steps_in_called_piece;
}

void add_transposition(IRBuilder<>& builder, const Transposition& move) {
  call_runtime(builder, marker,
               {move.piece, move.start, move.steps, move.done, builder.getInt64(move.size),
                builder.getInt1(move.writes), builder.getInt1(move.is_in_order)});
}

std::optional<Transposition> as_transposition(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  if (!call || call->getCalledOperand()->getName() != marker) return std::nullopt;
  auto number = [&](unsigned operand) { return cast<ConstantInt>(call->getOperand(operand))->getZExtValue(); };
  return Transposition{call->getOperand(0), call->getOperand(1), call->getOperand(2), call->getOperand(3),
                       number(4),           number(5) != 0,      number(6) != 0};
}

void emit_transposition(LaneBuilder& builder, const Transposition& move) {
  Value* active = builder.CreateZExt(builder.mask_bits(), builder.getInt64Ty());
  Value* done = builder.lane_of(move.done, builder.CreateBinaryIntrinsic(Intrinsic::cttz, active, builder.getTrue()));
  if (builder.is_partial || !is_inlined(move.size)) return emit_any_piece(builder, move, active, done);

  Value* end = builder.CreateAdd(done, builder.getInt64(steps_in_piece(move.size)));
  Value* is_whole =
      builder.shape_of(move.steps).is_uniform()
          ? builder.CreateICmpULE(end, builder.scalar(move.steps))
          : builder.all_lanes(builder.each_part([&](unsigned part) {
              return builder.CreateICmpSLE(builder.sequence(end, 0)[part], builder.vectors(move.steps)[part]);
            }));
  builder.choose(
      builder.CreateLogicalAnd(builder.all_lanes(builder.mask), is_whole),
      [&] { return emit_whole_piece(builder, move, done), Parts(); },
      [&] { return emit_any_piece(builder, move, active, done), Parts(); });
}

}  // namespace lambent::compiler::cpu
