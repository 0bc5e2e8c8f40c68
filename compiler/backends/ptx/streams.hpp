// Finds the accesses that a thread can make for several items at once.
//
// Items of a plain range are independent, so a thread may load for all of its items, run them, and then store for all.
// That keeps more bytes in flight, and where neighbouring items touch neighbouring bytes, the accesses merge.
#pragma once

#include "analysis/item_memory.hpp"

namespace lambent::compiler::ptx {

// Loads, or stores, that every item makes and whose addresses differ only by a constant.
struct Stream {
  struct Member {
    llvm::Instruction* instruction;
    llvm::Type* type;
    llvm::Align alignment;
    std::int64_t offset;  // from the first byte of the stream
  };

  std::vector<Member> members;
  std::int64_t stride = 0;
  bool is_store = false;
  bool is_dense = false;  // the members cover each byte of the stride
};

struct Streams {
  // True when several items a thread would not pay.
  bool empty() const { return all.empty() && early_loads.empty(); }

  std::vector<Stream> all;
  std::vector<llvm::LoadInst*> early_loads;  // see early_loads.hpp
  unsigned items_per_thread = 1;
  // Whether a thread may take neighbouring items. It may not if that would scatter accesses that cannot be merged.
  bool can_merge = false;
};

Streams find_streams(const Kernel& kernel);

}  // namespace lambent::compiler::ptx
