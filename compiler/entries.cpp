#include "entries.hpp"

#include "kernel/capture_tree.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>

namespace lambent::compiler {

using namespace llvm;

std::vector<Entry> take_entries(Module& host) {
  GlobalVariable* annotations = host.getNamedGlobal("llvm.global.annotations");
  if (!annotations) return {};
  MapVector<Function*, std::string> trees;
  SmallVector<Constant*> others;
  for (Value* element : annotations->getInitializer()->operands()) {
    auto* annotation = cast<Constant>(element);
    auto* function = dyn_cast<Function>(annotation->getOperand(0));
    StringRef text;
    getConstantStringInfo(annotation->getOperand(1), text);
    if (function && text == entry_annotation)
      trees.try_emplace(function);
    else if (function && text.consume_front(tree_annotation_prefix))
      trees[function] = text;
    else
      others.push_back(annotation);
  }
  if (trees.empty()) return {};

  if (!others.empty()) {
    Constant* rest = ConstantArray::get(ArrayType::get(others[0]->getType(), others.size()), others);
    auto* remaining = new GlobalVariable(host, rest->getType(), false, annotations->getLinkage(), rest);
    remaining->setSection(annotations->getSection());
    remaining->takeName(annotations);
  }
  annotations->eraseFromParent();

  std::vector<Entry> entries;
  for (auto& [function, tree] : trees) entries.push_back({function, std::move(tree)});
  return entries;
}

void resolve_descriptor(Function& entry, Constant& descriptor) {
  for (User* user : make_early_inc_range(entry.users()))
    if (auto* call = dyn_cast<CallInst>(user); call && call->getCalledOperand()->getName() == "lambent_descriptor_of") {
      call->replaceAllUsesWith(&descriptor);
      call->eraseFromParent();
    }
}

}  // namespace lambent::compiler
