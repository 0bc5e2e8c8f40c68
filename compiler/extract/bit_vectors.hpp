// Neighbouring bits of a std::vector<bool> share a word, which different items may write.
#pragma once

#include <llvm/IR/Function.h>

namespace lambent::compiler {

// If the function is one by which the library reads or writes such a bit, makes it atomic.
void substitute_bit_access(llvm::Function& function);

// Once all is inlined. A kernel that writes no bit reads them plainly again.
void settle_bit_accesses(llvm::Function& entry);

}  // namespace lambent::compiler
