#pragma once

#include <llvm/IR/Function.h>

namespace lambent::compiler::ptx {

// LLVM 19's NVPTX ignores the order of some atomics and aborts on others. Makes every atomic relaxed and at least 32
// bits wide, and restores its order with device-wide fences, as the PTX memory model prescribes.
void lower_atomics(llvm::Function& function, bool fast_math);

}  // namespace lambent::compiler::ptx
