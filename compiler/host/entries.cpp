#include "host/entries.hpp"

#include "ir/target.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/TargetParser/Triple.h>

namespace lambent::compiler {

using namespace llvm;

std::vector<Entry> take_entries(Module& host, bool is_at_o1) {
  GlobalVariable* annotations = host.getNamedGlobal("llvm.global.annotations");
  if (!annotations) return {};
  MapVector<Function*, Entry> found;
  DenseMap<Function*, StringRef> trees;
  StringMap<std::string> listers;  // the symbol of each function that lists a container's arrays, by its annotation
  SmallVector<Constant*> others;
  for (Value* element : annotations->getInitializer()->operands()) {
    auto* annotation = cast<Constant>(element);
    auto* function = dyn_cast<Function>(annotation->getOperand(0));
    StringRef text;
    getConstantStringInfo(annotation->getOperand(1), text);
    if (function && (text == entry_annotation || text == checked_entry_annotation))
      found[function].is_checked = text == checked_entry_annotation;
    else if (function && text.consume_front(tree_annotation_prefix))
      trees[function] = text;
    else if (function && text.starts_with(lister_annotation_prefix))
      listers[text] = function->getName();
    else
      others.push_back(annotation);
  }
  if (found.empty()) return {};

  if (!others.empty()) {
    Constant* rest = ConstantArray::get(ArrayType::get(others[0]->getType(), others.size()), others);
    auto* remaining = new GlobalVariable(host, rest->getType(), false, annotations->getLinkage(), rest);
    remaining->setSection(annotations->getSection());
    remaining->takeName(annotations);
  }
  annotations->eraseFromParent();

  if (!is_for_supported_host(host)) {
    host.getContext().emitError("Lambent compiles kernels only in programs for x86-64 and AArch64, not for " +
                                Triple(host.getTargetTriple()).str());
    return {};
  }
  std::vector<Entry> entries;
  for (auto& [function, entry] : found) {
    if (errorToBool(parse_capture_tree(trees.lookup(function)).moveInto(entry.tree))) {
      host.getContext().emitError("Lambent's front end did not run: compile with lambent-c++, or add -fplugin");
      return {};
    }
    for (Shape& shape : entry.tree.shapes)
      if (shape.finder) shape.finder->lister = listers.lookup(shape.finder->lister);
    entries.push_back({function, std::move(entry.tree), entry.is_checked, is_at_o1, find_literal_counts(*function)});
  }
  return entries;
}

void abandon(Module& host) {
  for (Function& function : host) {
    if (function.isDeclaration()) continue;
    function.dropAllReferences();
    IRBuilder<>(BasicBlock::Create(host.getContext(), "", &function)).CreateUnreachable();
  }
}

void resolve_descriptor(Function& entry, Constant& descriptor) {
  for (User* user : make_early_inc_range(entry.users()))
    if (auto* call = dyn_cast<CallInst>(user); call && call->getCalledOperand()->getName() == "lambent_descriptor_of") {
      call->replaceAllUsesWith(&descriptor);
      call->eraseFromParent();
    }
}

}  // namespace lambent::compiler
