#include "entries.hpp"

#include "kernel/capture_tree.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>

namespace lambent::compiler {

using namespace llvm;

std::vector<Entry> take_entries(Module& host, StringMap<std::string>& listers) {
  GlobalVariable* annotations = host.getNamedGlobal("llvm.global.annotations");
  if (!annotations) return {};
  MapVector<Function*, Entry> found;
  SmallVector<Constant*> others;
  for (Value* element : annotations->getInitializer()->operands()) {
    auto* annotation = cast<Constant>(element);
    auto* function = dyn_cast<Function>(annotation->getOperand(0));
    StringRef text;
    getConstantStringInfo(annotation->getOperand(1), text);
    if (function && (text == entry_annotation || text == checked_entry_annotation))
      found[function].is_checked = text == checked_entry_annotation;
    else if (function && text.consume_front(tree_annotation_prefix))
      found[function].capture_tree = text;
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

  std::vector<Entry> entries;
  for (auto& [function, entry] : found) entries.emplace_back(std::move(entry)).function = function;
  return entries;
}

LiteralCounts find_literal_counts(const Function& entry) {
  SmallSetVector<const Function*, 8> library;
  library.insert(&entry);
  SmallVector<std::uint64_t> counts;
  for (std::size_t next = 0; next < library.size(); ++next)
    for (const User* user : library[next]->users()) {
      const auto* call = dyn_cast<CallBase>(user);
      if (!call && library[next] == &entry) continue;
      if (call && call->getFunction()->getName().starts_with("_ZN7lambent")) {
        library.insert(call->getFunction());
        continue;
      }
      counts.push_back(UINT64_MAX);
      if (!call || !library[next]->getName().contains("12parallel_for")) continue;
      if (const Use* count = find_if(call->args(), IsaPred<ConstantInt>); count != call->arg_end())
        counts.back() = cast<ConstantInt>(count)->getZExtValue();
    }
  return counts.empty() ? LiteralCounts{} : LiteralCounts{*min_element(counts), *max_element(counts)};
}

void resolve_descriptor(Function& entry, Constant& descriptor) {
  for (User* user : make_early_inc_range(entry.users()))
    if (auto* call = dyn_cast<CallInst>(user); call && call->getCalledOperand()->getName() == "lambent_descriptor_of") {
      call->replaceAllUsesWith(&descriptor);
      call->eraseFromParent();
    }
}

}  // namespace lambent::compiler
