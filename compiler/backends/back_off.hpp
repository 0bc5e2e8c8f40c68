// Where a GPU's items all retry a compare-and-exchange of one place, each success waits behind the failures of all the
// others, and a launch takes minutes. So an item that keeps failing pauses, for longer each time.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace lambent::compiler {

// A warp's own items cost each other so many tries, even with no one else there.
inline constexpr unsigned tries_without_pause = 32;
// After n more, the pause is n * n times this, which is a millisecond at the most.
inline constexpr unsigned pause_nanoseconds = 8, most_growing_pauses = 350;

// For the loops that end when their exchange succeeds. The value that a failure gives is read again after the pause.
void back_off_retries(llvm::Function& function,
                      llvm::function_ref<void(llvm::IRBuilderBase&, llvm::Value* nanoseconds)> emit_pause);

}  // namespace lambent::compiler
