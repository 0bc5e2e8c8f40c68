// Each object keeps the bitcode of the functions that other files may call, and of its kernels that call other files.
// It lies in a section that the linker leaves out of programs and libraries.
#pragma once

#include "host/entries.hpp"

#include <llvm/Support/MemoryBufferRef.h>

namespace lambent::compiler {

inline constexpr llvm::StringLiteral kept_code_section = ".lambent.code";

// Comes before Clang's passes. Returns, for each of those kernels, the descriptor that the link will define.
std::vector<llvm::Constant*> keep_code(llvm::Module& host, llvm::ArrayRef<Entry> unfinished);

struct KeptCode {
  llvm::MemoryBufferRef bitcode;
  bool has_kernels;
};

// There are several after a partial link, and none from another release.
std::vector<KeptCode> split_kept_code(llvm::StringRef section, llvm::StringRef name);

// Of a module that was kept. Each function has the name that its descriptor must get.
std::vector<Entry> unfinished_entries(llvm::Module& kept);

// Of one that is only asked for its functions.
void drop_entries(llvm::Module& kept);

}  // namespace lambent::compiler
