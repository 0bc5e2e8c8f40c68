// Source lines for remarks about an optimised kernel. Clang's own debug information would be copied with each copy of
// the code, so every location gives way to a tag: a bare line number that stands for it.
#pragma once

#include <llvm/IR/Function.h>

#include <vector>

namespace lambent::compiler {

inline unsigned line_tag_of(const llvm::Instruction& instruction) {
  return instruction.getDebugLoc() ? instruction.getDebugLoc().getLine() : 0;
}

class LineTags {
 public:
  void replace_locations(llvm::Function& function);
  // Null for tag 0, which the optimiser gives to an instruction that it has made from several.
  const llvm::DILocation* location(unsigned tag) const { return locations_[tag]; }
  // What a location stands for, which is itself unless it is a tag.
  const llvm::DILocation* resolve(const llvm::DILocation* location) const;

 private:
  std::vector<const llvm::DILocation*> locations_{nullptr};
};

}  // namespace lambent::compiler
