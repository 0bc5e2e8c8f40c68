#pragma once

#include <llvm/IR/Function.h>

namespace lambent::compiler::cpu {

// A loop with barriers often loads a tile and then works on it. The tiles lie too far apart for the processor to guess,
// so the next one is fetched during that work.
void prefetch_next_tiles(llvm::Function& item);

}  // namespace lambent::compiler::cpu
