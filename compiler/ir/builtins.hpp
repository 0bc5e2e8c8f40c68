// The operations of lambent/detail/builtins.hpp and hints.hpp, as they stand in a kernel's IR.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace lambent::compiler {

enum class Builtin {
  none,
  // Gone once the kernel is flattened:
  compile_only,
  launch_value,
  local,
  exchange,
  item_number,
  // Gone once its checks are added:
  subscript,
  // Gone once it is optimised, but from the parts of a product:
  starts_factor,
  ends_factor,
  ends_sum,
  // Left to the back ends:
  converted,
  cuda_level,
  warp_product,
  barrier,
  keep_resident,
  pause,
  read_counter,
  sub_group_size,
  sub_group_barrier,
  shuffle,
  ballot,
  match_byte,
};

// A checked kernel has a call of this at the start of each array, which returns its pointer: see ArrayTags.
inline constexpr llvm::StringLiteral array_tag_function = "lambent.array";
inline bool is_array_tag(const llvm::Value& value) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&value);
  return call && call->getCalledOperand()->getName() == array_tag_function;
}

Builtin builtin_of(const llvm::Function& function);
Builtin builtin_of(const llvm::Instruction& instruction);
llvm::SmallVector<llvm::CallInst*> calls_of(Builtin builtin, llvm::Function& function);

// If `function` is a builtin, says what memory it touches and whether items must reach it together.
void describe_builtin(llvm::Function& function);

// Removes the calls of lambent_compile_only, and returns the detail::kernel_targets that they name.
std::optional<std::uint32_t> take_targets(llvm::Function& item);

// Returns whether there were any calls.
bool replace_calls(Builtin builtin, llvm::Function& function,
                   llvm::function_ref<llvm::Value*(llvm::CallInst&)> result_of);

void remove_product_marks(llvm::Function& item);
// Of each choice that the headers leave to a back end, takes the side that any device can run. Returns whether there
// was one.
bool choose_portable_code(llvm::Function& item);

llvm::CallInst* emit_barrier(llvm::IRBuilderBase& builder);
// Asks that so many groups fit on a multiprocessor at once.
void emit_keep_resident(llvm::IRBuilderBase& builder, unsigned groups);

// While one lives, LLVM takes barriers to return, without which it bounds no loop that has one. An item that stops at a
// barrier touches less, not more.
class ReturningBarriers {
 public:
  explicit ReturningBarriers(llvm::Function& item);
  ReturningBarriers(const ReturningBarriers&) = delete;
  ReturningBarriers& operator=(const ReturningBarriers&) = delete;
  ~ReturningBarriers();

 private:
  llvm::SmallVector<llvm::CallInst*> barriers_;
};

// Leaves only the builtins of groups and sub-groups. Returns whether there were others.
bool remove_cuda_builtins(llvm::Function& item);
// The same for devices whose sub-groups are single items, which leaves only barriers.
bool lower_to_single_lanes(llvm::Function& item);

}  // namespace lambent::compiler
