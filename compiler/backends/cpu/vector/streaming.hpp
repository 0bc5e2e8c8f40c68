// Arrays too large for the cache. Inputs are fetched ahead. Outputs are written past the cache, a whole aligned vector
// at a time, since an ordinary store first reads its line.
#pragma once

#include "backends/cpu/vector/divergence.hpp"
#include "ir/kernel.hpp"

#include <llvm/IR/IRBuilder.h>

namespace lambent::compiler::cpu {

// The widest of the stores in which neighbours write neighbouring elements, at an address known before the item runs.
// Vectors that start where it is aligned do not straddle cache lines.
llvm::StoreInst* find_leading_store(const Divergence& shapes);

// The addresses, known before the item runs, at which neighbours read neighbouring elements. One stands for all those
// near it. Of very many, only some are listed.
llvm::SmallVector<llvm::Value*> find_input_streams(const Divergence& shapes);

// Leaves of each array's the one that seems to lie furthest ahead.
void keep_foremost_streams(llvm::SmallVector<llvm::Value*>& streams, llvm::Function& item);

// Marks as non-temporal the contiguous stores to arrays that the kernel never reads.
void mark_streamable_stores(const Divergence& shapes, const Interface& interface);

// Whether an array with elements of this size would not fit the cache. The answer is left open until
// finish_streaming, once the code has been inlined.
llvm::Value* emit_exceeds_cache(llvm::IRBuilder<>& builder, std::int64_t element_bytes);
void finish_streaming(llvm::Function& function, llvm::Value* cache_bytes_per_item);

}  // namespace lambent::compiler::cpu
