#include "ir/line_tags.hpp"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>

namespace lambent::compiler {

using namespace llvm;

constexpr StringLiteral tags_file = "<tags>";

const DILocation* LineTags::resolve(const DILocation* location) const {
  return location && location->getFilename() == tags_file ? locations_[location->getLine()] : location;
}

void LineTags::replace_locations(Function& function) {
  unsigned tag = locations_.size();
  for (const Instruction& instruction : instructions(function)) locations_.push_back(instruction.getDebugLoc());
  stripDebugInfo(function);

  DIBuilder builder(*function.getParent());
  DIFile* file = builder.createFile(tags_file, "");
  builder.createCompileUnit(dwarf::DW_LANG_C_plus_plus, file, "", true, "", 0, "", DICompileUnit::NoDebug);
  DISubprogram* scope =
      builder.createFunction(file, "tags", "", file, 0, nullptr, 0, DINode::FlagZero, DISubprogram::SPFlagDefinition);
  builder.finalize();
  for (Instruction& instruction : instructions(function))
    instruction.setDebugLoc(DILocation::get(function.getContext(), tag++, 0, scope));
}

}  // namespace lambent::compiler
