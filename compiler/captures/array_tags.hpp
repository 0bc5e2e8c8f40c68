// Flattening knows which address starts which array, and how long that is. For checks and for the dry run it
// leaves this in tags: calls that return their pointer.
#pragma once

#include "captures/regions.hpp"
#include "ir/builtins.hpp"

#include <llvm/IR/IRBuilder.h>

namespace lambent::compiler {

struct KnownArray {
  std::string name;
  std::int64_t element_size = 1;
  bool is_read_only = false;
  bool is_parameter = false;
  bool is_nested = false;  // its tag is where the kernel reads its address, and not at the start
  bool has_size = true;
  unsigned mark = 0;                                  // as in the descriptor
  llvm::SmallVector<unsigned, 1> candidates = {};     // the nested arrays that it may be
  Span slot = {};                                     // the bytes of a nested container, counted from its pointer
  std::function<std::string(Span)> name_member = {};  // for the device copy of an object
};

class ArrayTags {
 public:
  struct Tag {
    unsigned array;
    llvm::Value* count;  // of elements
  };

  // `slot` is where a nested array's pointer was read.
  llvm::Value* tag(llvm::IRBuilderBase& builder, llvm::Value* first, llvm::Value* count, KnownArray array,
                   llvm::Value* slot = nullptr);
  static llvm::Value* slot_of(const llvm::CallInst& tag) { return tag.getArgOperand(3); }
  // Also for the kernel's own variables and constants, which need no call.
  std::optional<Tag> find(llvm::Value& start);
  const KnownArray& operator[](unsigned array) const { return arrays_[array]; }

  static void remove_from(llvm::Function& item);

 private:
  std::vector<KnownArray> arrays_;
  llvm::DenseMap<const llvm::Value*, Tag> variables_;
};

}  // namespace lambent::compiler
