// The files that a link has taken, and the symbols that they define.
#pragma once

#include "link/kept_code.hpp"

#include <llvm/ADT/StringMap.h>
#include <llvm/Object/Binary.h>

#include <deque>

namespace lambent::compiler {

struct LinkInput {
  std::string name;
  std::string source;  // if the object says
  bool is_shared_library = false;
  std::vector<KeptCode> code = {};
};

class LinkInputs {
 public:
  // Empty unless the module is a request: see common/link_step.hpp. What is no object, such as a script, is passed
  // over.
  static std::optional<LinkInputs> named_by(llvm::Module& request);

  std::vector<KeptCode> code_with_kernels() const;
  // The one that the linker takes it from, or null.
  const LinkInput* owner_of(llvm::StringRef symbol) const;

 private:
  struct Definition {
    const LinkInput* input;
    int strength;
  };

  LinkInputs(llvm::ArrayRef<llvm::StringRef> trace, llvm::LLVMContext& context);

  std::optional<llvm::MemoryBufferRef> open(llvm::StringRef path);
  void add_members(llvm::StringRef path, llvm::StringRef member, const std::string& name);
  void add(llvm::MemoryBufferRef contents, const std::string& name);
  void define(llvm::StringRef symbol, bool is_weak, const LinkInput& input);

  llvm::LLVMContext& context_;
  llvm::StringMap<std::unique_ptr<llvm::MemoryBuffer>> files_;
  llvm::StringMap<std::unique_ptr<llvm::object::Binary>> archives_;
  std::deque<std::string> sections_;  // out of objects that are bitcode themselves
  std::deque<LinkInput> inputs_;
  llvm::StringMap<Definition> definitions_;
};

}  // namespace lambent::compiler
