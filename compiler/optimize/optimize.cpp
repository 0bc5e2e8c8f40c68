#include "optimize/optimize.hpp"

#include "analysis/item_memory.hpp"
#include "ir/builtins.hpp"
#include "ir/local_memory.hpp"
#include "ir/math_functions.hpp"
#include "ir/small_atomics.hpp"
#include "optimize/loop_ends.hpp"
#include "optimize/scalarize.hpp"
#include "optimize/straddling.hpp"
#include "optimize/twins.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>

namespace lambent::compiler {
namespace {

using namespace llvm;

// Induction variables keep their width, since 64 bits cost a GPU double. There is no jump threading, and no sinking of
// common code: the one undoes the structure that GPUs reconverge by, and the other mixes address spaces.
constexpr StringLiteral scalar_passes =
    "early-cse<memssa>,combine,simplifycfg,correlated-propagation,aggressive-instcombine,reassociate";
constexpr StringLiteral loop_passes =
    "loop-mssa(loop-instsimplify,loop-simplifycfg,licm<no-allowspeculation>,loop-rotate,licm<allowspeculation>),"
    "simplifycfg,combine,loop(narrow-indvars,loop-deletion,loop-unroll-full)";
constexpr StringLiteral final_passes = "sroa<modify-cfg>,gvn,sccp,bdce,dse,adce,simplifycfg,combine";

// An item's own memory is shared with no one, and GPUs refuse atomics on it.
void lower_private_atomics(Function& item) {
  for (const Access& access : accesses_of(item))
    if (access.instruction().isAtomic() && is_private(access)) make_non_atomic(access.instruction());
}

// For each array that has any.
std::map<unsigned, unsigned> count_packed_accesses(Function& item) {
  std::map<unsigned, unsigned> counts;
  for (const Access& access : accesses_of(item)) {
    const auto* array = dyn_cast<Argument>(getUnderlyingObject(access.pointer->get(), 0));
    if (array && isa<LoadInst, StoreInst>(access.instruction()) && access.size >= 4 &&
        getLoadStoreAlignment(&access.instruction()) < 4)
      ++counts[array->getArgNo()];
  }
  return counts;
}

void run_optimizer(Kernel& kernel, PassRunner& passes) {
  Function& item = *kernel.item;
  passes.run(item, scalar_passes);
  if (has_loops(item)) {
    passes.run(item, loop_passes);
    end_loops_at_equality(item);
  }
  passes.run(item, final_passes);
  merge_twin_computations(item, passes);
  scalarize(item, passes);
  promote_straddled_variables(item, passes);
  canonicalize_math(item);
  remove_redundant_barriers(item);
  passes.run(*kernel.module, "globaldce");
}

}  // namespace

void optimize(Kernel& kernel, PassRunner& passes) {
  passes.run(*kernel.item, "sroa<modify-cfg>,early-cse,sroa<modify-cfg>");
  lower_private_atomics(*kernel.item);
  scalarize(*kernel.item, passes);
  promote_straddled_variables(*kernel.item, passes);
  run_optimizer(kernel, passes);
}

void tidy(Kernel& kernel, PassRunner& passes) {
  passes.run(*kernel.item, "simplifycfg,sroa<modify-cfg>,early-cse,combine,early-cse,adce,simplifycfg");
  scalarize(*kernel.item, passes);
  canonicalize_math(*kernel.item);
  remove_redundant_barriers(*kernel.item);
}

void specialize_without_cuda(Kernel& kernel, PassRunner& passes) {
  if (remove_cuda_builtins(*kernel.item)) run_optimizer(kernel, passes);
}

void specialize_for_single_lanes(Kernel& kernel, PassRunner& passes) {
  if (lower_to_single_lanes(*kernel.item)) run_optimizer(kernel, passes);
}

std::optional<Kernel> specialize_for_disjoint_arrays(const Kernel& kernel, PassRunner& passes) {
  ItemMemory memory(kernel);
  // LLVM's noalias also rules out writes by other threads, which barriers and ordered atomics exist to see.
  bool communicates = any_of(instructions(*kernel.item),
                             [](Instruction& each) {
                               return isa<FenceInst>(each) || builtin_of(each) == Builtin::barrier ||
                                      builtin_of(each) == Builtin::sub_group_barrier;
                             }) ||
                      any_of(memory.accesses(), [](const SharedAccess& access) { return !access.is_plain; });
  auto reads_another_after = [&](const SharedAccess& write) {
    return write.writes && any_of(memory.accesses(), [&](const SharedAccess& read) {
             return read.reads && (!read.array || read.array != write.array) && memory.may_follow(read, write);
           });
  };
  if (communicates || kernel.interface.arrays.size() < 2 || !kernel.interface.nested.empty() ||
      none_of(memory.accesses(), reads_another_after))
    return std::nullopt;

  Kernel copy = kernel.clone();
  for (unsigned array = 0; array < copy.interface.arrays.size(); ++array)
    copy.item->addParamAttr(array, Attribute::NoAlias);
  run_optimizer(copy, passes);
  return copy;
}

std::optional<Kernel> specialize_for_aligned_arrays(const Kernel& kernel, Interface& interface, PassRunner& passes) {
  auto before = count_packed_accesses(*kernel.item);
  if (before.empty()) return std::nullopt;
  Kernel copy = kernel.clone();
  for (unsigned array : make_first_range(before))
    copy.item->addParamAttr(array,
                            Attribute::getWithAlignment(copy.item->getContext(), Align(detail::packed_alignment)));
  passes.run(*copy.item, "infer-alignment");
  if (count_packed_accesses(*copy.item) == before) return std::nullopt;
  for (unsigned array : make_first_range(before)) interface.arrays[array].further_access |= detail::access_is_packed;
  return copy;
}

}  // namespace lambent::compiler
