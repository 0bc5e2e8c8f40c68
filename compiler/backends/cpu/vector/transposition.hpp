// Moves a piece of each lane's run into an interleaved private array, or out of one. In scalar code a call stands for
// it.
#pragma once

#include "backends/cpu/vector/lane_builder.hpp"

namespace lambent::compiler::cpu {

struct Transposition {
  llvm::Value* piece;
  llvm::Value* start;  // of the run
  llvm::Value* steps;  // of the run
  llvm::Value* done;   // steps before this piece
  std::uint64_t size;  // of an element
  bool writes;
  bool is_in_order;  // otherwise LLVM can vectorise the loop along itself, where items run one by one
};

// At most.
std::uint64_t steps_in_piece(std::uint64_t element_size);

void add_transposition(llvm::IRBuilder<>& builder, const Transposition& move);
std::optional<Transposition> as_transposition(const llvm::Instruction& instruction);
inline bool is_transposition(const llvm::Instruction& instruction) { return as_transposition(instruction).has_value(); }

void emit_transposition(LaneBuilder& builder, const Transposition& move);

}  // namespace lambent::compiler::cpu
