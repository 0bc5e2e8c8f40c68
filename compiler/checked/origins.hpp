// Adds to a flattened kernel the code that says, at run time, which array a pointer came from and how far into it the
// pointer is.
#pragma once

#include "captures/array_tags.hpp"

namespace lambent::compiler {

struct Origin {
  llvm::Value* array = nullptr;  // its number among the tags, as an i32
  llvm::Value* offset = nullptr;
  llvm::Value* bytes = nullptr;  // of the whole array
};

// `array[index]`, or a member of that element.
struct Element {
  ArrayTags::Tag array;
  llvm::Value* index;
};

class Origins {
 public:
  Origins(llvm::Function& item, ArrayTags& tags);

  // The starts of the arrays that `pointer` may lead into. Empty if one is not known.
  llvm::SmallVector<llvm::Value*, 2> arrays_of(llvm::Value& pointer) const { return trace(pointer).starts; }

  // For a pointer whose arrays are known. One that has been through memory or an integer is taken to come from the
  // array that it is nearest to.
  Origin origin_of(llvm::Value& pointer, llvm::IRBuilderBase& at_use);

  // If the `size` bytes at `pointer` are plainly within one element. An index cannot overflow, as an offset can.
  std::optional<Element> element_at(llvm::Value& pointer, std::int64_t size);

 private:
  struct Trace {
    llvm::SmallVector<llvm::Value*, 2> starts;
    bool is_lost = false;
  };

  // Whether an address alone cannot show that it is this array's.
  bool is_unplaced(llvm::Value& start) const;
  Trace trace(llvm::Value& pointer) const;
  Origin follow(llvm::Value& pointer);
  Origin follow_phi(llvm::PHINode& phi);

  llvm::Function& item_;
  ArrayTags& tags_;
  std::optional<llvm::SmallVector<llvm::Value*>> kept_in_memory_;  // none if one of those is unplaced
  llvm::DenseMap<llvm::Value*, Origin> origins_;
};

}  // namespace lambent::compiler
