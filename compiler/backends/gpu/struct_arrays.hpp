#pragma once

#include "ir/kernel.hpp"

namespace lambent::compiler::gpu {

// An array of which each item uses a part of its own. Words count from the first byte that it uses.
struct StructArray {
  static constexpr unsigned most_words = 64;

  struct Member {
    llvm::Instruction* access;
    unsigned first_word, words;
  };

  llvm::Instruction* first_access = nullptr;
  std::int64_t first_offset = 0;  // of that, in bytes
  llvm::SmallVector<Member> members = {};
  unsigned word_bytes = 4, words = 0;
  std::uint64_t read = 0, written = 0;  // a bit for each word
  bool always_writes = true;
  bool has_small_members = false;  // which stay in memory
  bool is_always_used = false;

  unsigned bytes() const { return words * word_bytes; }
  // With an odd pitch, one member of all the items lies in all the banks.
  unsigned pitch() const { return words | 1; }
  unsigned table_bytes() const { return pitch() * word_bytes + (always_writes ? 0 : 8); }
};

inline std::uint64_t bits_of(unsigned first, unsigned count) {
  return llvm::maskTrailingOnes<std::uint64_t>(count) << first;
}

// Those of which it uses enough to gain by moving them whole. The item must have no loops.
llvm::SmallVector<StructArray> find_struct_arrays(const Kernel& kernel);

}  // namespace lambent::compiler::gpu
