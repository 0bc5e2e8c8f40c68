// The steps of the OpenCL back end. lower/ rewrites the IR until each instruction has a spelling in OpenCL C 1.2, and
// source/ writes it.
#include "backends/opencl/backend.hpp"

#include "backends/guarded_divisions.hpp"
#include "backends/opencl/lower/accesses.hpp"
#include "backends/opencl/lower/address_spaces.hpp"
#include "backends/opencl/lower/aggregates.hpp"
#include "backends/opencl/lower/atomics.hpp"
#include "backends/opencl/lower/block_copies.hpp"
#include "backends/opencl/lower/booleans.hpp"
#include "backends/opencl/lower/branches.hpp"
#include "backends/opencl/lower/builtins.hpp"
#include "backends/opencl/lower/float_intrinsics.hpp"
#include "backends/opencl/lower/groups.hpp"
#include "backends/opencl/lower/hints.hpp"
#include "backends/opencl/lower/integer_intrinsics.hpp"
#include "backends/opencl/lower/local_offsets.hpp"
#include "backends/opencl/lower/odd_integers.hpp"
#include "backends/opencl/lower/printable.hpp"
#include "backends/opencl/lower/serial_groups.hpp"
#include "backends/opencl/lower/signature.hpp"
#include "backends/opencl/lower/stored_pointers.hpp"
#include "backends/opencl/lower/wide_integers.hpp"
#include "backends/opencl/lower/wide_operations.hpp"
#include "backends/opencl/source/program.hpp"
#include "ir/builtins.hpp"
#include "ir/pass_runner.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace lambent::compiler::opencl {

llvm::Expected<Code> generate(const Kernel& kernel, Form form) {
  Kernel copy = kernel.clone();
  llvm::StripDebugInfo(*copy.module);
  llvm::EliminateUnreachableBlocks(*copy.item);
  PassRunner passes;
  std::uint64_t item_bytes = 0;
  if (form == Form::serial)
    item_bytes = serialize_group(copy, passes);
  else
    prepare_groups(copy, passes);
  ConstantTables tables;
  std::vector<LocalVariable> locals;
  llvm::Function& item = make_global_signature(*copy.item, tables, locals);
  select_group_functions(item);

  // Operations that OpenCL C lacks.
  remove_hints(item);
  expand_float_intrinsics(item);
  expand_integer_intrinsics(item);
  expand_block_copies(item);
  split_aggregates(item);

  // Memory.
  store_pointers_as_integers(item);
  split_aggregates(item);
  remove_hints(item);
  assign_address_spaces(item);
  lower_atomics(item);
  split_aggregates(item);
  split_irregular_accesses(item);

  // Types that OpenCL C lacks. From here on, no pass may combine instructions, which could bring them back.
  expand_wide_operations(item);
  expand_integer_intrinsics(item);
  passes.run(item, "early-cse,simplifycfg<no-speculate-blocks>");
  normalize_branches(item, passes);
  remove_hints(item);
  restrict_booleans(item);
  widen_odd_integers(item);
  split_wide_integers(item);
  separate_local_offsets(item);
  select_builtins(item);
  passes.run(item, "early-cse,adce");
  remove_hints(item);

  if (llvm::Error error = check_printable(item)) return error;
  Code code = write_program(item, kernel.interface, form, std::move(tables), locals);
  code.item_bytes = item_bytes;
  // Only kernels with a fixed group make this wish, and all its items lie in the last dimension.
  for (const llvm::CallInst* wish : calls_of(compiler::Builtin::keep_resident, *kernel.item))
    code.resident_items = llvm::cast<llvm::ConstantInt>(wish->getArgOperand(0))->getZExtValue() *
                          kernel.interface.groups->extent[kernel.interface.dimensions - 1];
  if (has_guarded_division(item)) code.features |= detail::divides_under_a_condition;
  return code;
}

}  // namespace lambent::compiler::opencl
