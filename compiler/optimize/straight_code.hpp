// Takes the branches out of code that only reads and computes, such as `inside ? a[i] : 0`. A load that would be
// skipped reads a constant instead. Then rewrites that copy single values apply, and many loads can be under way
// together.
#pragma once

#include <llvm/Analysis/LoopInfo.h>

namespace lambent::compiler {

// Each returns whether it has made one block of several. A function's last block may do anything.
bool straighten(llvm::Function& function);
// Those that are neither in another loop nor around one.
bool straighten_loops(llvm::Function& function);

// What such a load's address chooses from. For any other address, it is that with no condition.
struct GuardedAddress {
  llvm::Value* address;
  llvm::Value* condition = nullptr;
};
GuardedAddress look_through_guard(llvm::Value* pointer);

}  // namespace lambent::compiler
