#pragma once

#include "analysis/item_loop.hpp"
#include "analysis/strides.hpp"
#include "backends/gpu/tile_builder.hpp"
#include "backends/gpu/tuning.hpp"

namespace lambent::compiler::gpu {

// The rows of a tile, or its columns.
struct Side {
  struct Staged {
    llvm::Value* value;
    bool runs_along_steps;  // in memory
    Table table = {};
  };

  unsigned dimension;
  unsigned threads;
  llvm::SmallVector<Staged> staged = {};
  unsigned block = 0;  // of each thread: every threads-th, so that a warp's stores lie together
  Table is_live = {};

  unsigned extent() const { return threads * block; }
  // In a table, some of a thread's places lie together, to be read at once.
  unsigned run() const {
    unsigned widest = 4;
    for (const Staged& each : staged) widest = std::max(widest, Table::size_of(*each.value->getType()));
    return std::min(block, tuning::access_width / widest);
  }
  unsigned pitch() const { return extent() + std::max(run(), 2U); }
};

struct ProductPlan {
  ItemLoop loop;
  llvm::SmallVector<llvm::Instruction*> own;
  llvm::SmallVector<LoopVariable> variables;
  Side rows, columns;
  unsigned steps = 0;                // of a chunk
  unsigned own_cost = 0, words = 0;  // of an item

  unsigned items() const { return rows.block * columns.block; }
  unsigned local_bytes() const {
    unsigned bytes = 0;
    for (const Side* side : {&rows, &columns}) {
      bytes += 4 * side->extent() + 2 * tuning::access_width;
      for (const Side::Staged& each : side->staged)
        bytes += 2 * steps * side->pitch() * Table::size_of(*each.value->getType());
    }
    return bytes;
  }
};

// For the plane of two dimensions. Empty unless both share values of the loop, and a block of items fits in registers.
std::optional<ProductPlan> plan_product(const Kernel& kernel, const ItemLoop& loop, const Strides& steps, unsigned down,
                                        unsigned across);

}  // namespace lambent::compiler::gpu
