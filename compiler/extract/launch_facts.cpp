#include "extract/launch_facts.hpp"

#include "extract/printing.hpp"
#include "ir/builtins.hpp"
#include "ir/local_memory.hpp"
#include "ir/target.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

// Profilers show this name: `kernel_heat_42` for line 42 of heat.cpp, or `reduce_heat_42` for an algorithm's.
std::string kernel_name(const CaptureTree& tree) {
  StringRef kind = tree.algorithm.empty() ? "kernel" : StringRef(tree.algorithm);
  std::string name = (kind + "_" + sys::path::stem(tree.place.file) + "_" + Twine(tree.place.line)).str();
  std::ranges::replace_if(name, [](char letter) { return !isAlnum(letter); }, '_');
  return name;
}

void number_items(Function& entry, ArrayRef<std::uint64_t> extents) {
  replace_calls(Builtin::item_number, entry, [&](CallInst& call) {
    IRBuilder<> builder(&call);
    Value* number = builder.getInt32(0);
    for (auto [extent, id] : zip(extents, drop_begin(entry.args(), entry.arg_size() - extents.size())))
      number = builder.CreateNSWAdd(builder.CreateNSWMul(number, builder.getInt32(extent)), &id);
    return number;
  });
}

}  // namespace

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
  if (!entry.hasLocalLinkage()) counts.push_back(UINT64_MAX);  // other files may launch it
  return counts.empty() ? LiteralCounts{} : LiteralCounts{*min_element(counts), *max_element(counts)};
}

void describe_launch(Kernel& kernel, LiteralCounts counts, const CaptureTree& tree, Diagnostics& diagnostics) {
  Interface& interface = kernel.interface;
  interface.place = tree.place;
  interface.name = kernel_name(tree);
  interface.file_targets = tree.targets;
  if (is_for_arm(*kernel.module)) interface.file_targets |= detail::without_avx2 | detail::without_avx512;
  set_glibc_minor(*kernel.module, tree.glibc_minor);
  interface.only_targets = take_targets(*kernel.item);
  interface.prints = mark_prints(*kernel.item, diagnostics);
  interface.fast_math = tree.fast_math;
  interface.dimensions = tree.group_extent.empty() ? tree.indices.size() : tree.group_extent.size();
  std::uint64_t exchange_bytes = allocate_locals(*kernel.item);
  if (!tree.group_extent.empty()) {
    interface.groups = detail::group_needs{{}, 0, exchange_bytes};
    copy(tree.group_extent, interface.groups->extent);
    number_items(*kernel.item, ArrayRef(interface.groups->extent).take_front(interface.dimensions));
  }
  interface.has_tiny_launch = counts.least <= 2;
  interface.has_one_item = counts.most <= 1;
}

}  // namespace lambent::compiler
