#include "analysis/array_footprints.hpp"

#include "analysis/address_steps.hpp"
#include "analysis/conditions.hpp"
#include "analysis/item_memory.hpp"
#include "ir/access.hpp"
#include "ir/builtins.hpp"
#include "ir/line_tags.hpp"
#include "ir/loop_analyses.hpp"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

namespace lambent::compiler {
namespace {

using namespace llvm;
// Every launch that is large enough to be cut runs the steps, and they are stored in the program.
constexpr std::size_t max_steps = 512;

class FootprintBuilder {
 public:
  FootprintBuilder(const Kernel& kernel, LoopAnalyses& analyses, Uniformity& uniformity)
      : kernel_(kernel),
        evolution_(analyses.evolution),
        dominators_(analyses.dominators),
        writer_(kernel, analyses.evolution, uniformity, max_steps) {}

  void add(const Access& access, const Argument& array, bool is_unconditional) {
    if (is_unknown_) return;
    const Instruction& instruction = access.instruction();
    const SCEV* address = evolution_.getSCEV(access.pointer->get());
    const auto* base = dyn_cast<SCEVUnknown>(evolution_.getPointerBase(address));
    if (!base || base->getValue() != &array) return give_up(instruction);
    IndexConditions conditions(evolution_, kernel_.interface.parameter_count());
    conditions.assume_reached(*access.instruction().getParent(), dominators_);
    const SCEV* offset = conditions.apply(evolution_.removePointerBase(address));
    std::size_t site = sites_.size();
    if (access.size) site = site_of_.try_emplace({offset, *access.size}, site).first->second;
    if (site == sites_.size()) add_site(access, offset);
    sites_[site].facts |=
        (access.writes ? detail::access_is_write : 0) | (is_unconditional ? detail::access_is_unconditional : 0);
    if (writer_.is_full()) give_up(instruction);
  }

  void give_up(const Instruction& cause) {
    if (!std::exchange(is_unknown_, true)) sites_ = {{.line_tag = line_tag_of(cause)}};
  }

  void describe(ArrayParameter& array) {
    if (!is_unknown_) array.footprint = std::move(writer_.steps);
    if (!kernel_.interface.groups) array.sites = std::move(sites_);
  }

 private:
  void add_site(const Access& access, const SCEV* offset) {
    using enum detail::footprint_operation;
    Step within = access.size ? writer_.constant(0, *access.size - 1) : writer_.up_to(length_of(access));
    Step bytes = writer_.emit(add, writer_.translate(offset), within);
    result_ = result_ < 0 ? bytes : writer_.emit(either, result_, bytes);
    sites_.push_back({std::int32_t(bytes), writer_.is_guess(bytes) ? 0 : detail::access_is_exact,
                      line_tag_of(access.instruction())});
  }

  const SCEV* length_of(const Access& access) {
    return evolution_.getSCEV(cast<MemIntrinsic>(access.instruction()).getLength());
  }

  const Kernel& kernel_;
  ScalarEvolution& evolution_;
  const DominatorTree& dominators_;
  StepWriter writer_;
  std::vector<AccessSite> sites_;
  DenseMap<std::pair<const SCEV*, std::int64_t>, std::size_t> site_of_;
  Step result_ = -1;
  bool is_unknown_ = false;
};

// A launch may give an array only the memory that its footprint needs. Addresses outside that can equal another
// array's, and its first can wrap below zero.
void check_comparison(const ICmpInst& comparison, const Kernel& kernel, MutableArrayRef<FootprintBuilder> builders) {
  SmallVector<const Argument*, 2> arrays;
  for (const Value* operand : comparison.operands())
    if (operand->getType()->isPointerTy()) find_arrays(*operand, kernel, arrays);
  if (all_equal(arrays) && (comparison.isEquality() || none_of(comparison.operands(), IsaPred<Argument>))) return;
  for (const Argument* array : arrays) builders[array->getArgNo()].give_up(comparison);
}

bool add_accesses(Instruction& instruction, bool is_unconditional, const Kernel& kernel,
                  MutableArrayRef<FootprintBuilder> builders) {
  if (const auto* comparison = dyn_cast<ICmpInst>(&instruction); comparison && !kernel.interface.groups)
    check_comparison(*comparison, kernel, builders);
  for (const Access& access : accesses_of(instruction)) {
    SmallVector<const Argument*, 2> arrays;
    if (!find_arrays(*access.pointer->get(), kernel, arrays)) return false;
    for (const Argument* array : arrays) builders[array->getArgNo()].add(access, *array, is_unconditional);
  }
  const auto* call = dyn_cast<CallBase>(&instruction);
  if (!call || !accesses_of(instruction).empty() || call->doesNotAccessMemory()) return true;
  SmallVector<const Argument*, 2> passed;
  for (const Value* argument : call->args())
    if (argument->getType()->isPointerTy() && !find_arrays(*argument, kernel, passed)) return false;
  for (const Argument* array : passed) builders[array->getArgNo()].give_up(instruction);
  return true;
}

}  // namespace

void find_array_footprints(Kernel& kernel) {
  Interface& interface = kernel.interface;
  if (!interface.nested.empty()) return;
  Function& item = *kernel.item;
  ReturningBarriers barriers(item);
  LoopAnalyses analyses(item);
  Uniformity uniformity(kernel);
  std::vector<FootprintBuilder> builders(interface.arrays.size(), FootprintBuilder(kernel, analyses, uniformity));
  auto exits = to_vector(
      make_filter_range(make_pointer_range(item), [](BasicBlock* block) { return isa<ReturnInst>(block->back()); }));
  for (BasicBlock& block : item) {
    bool is_unconditional =
        all_of(exits, [&](BasicBlock* exit) { return analyses.dominators.dominates(&block, exit); });
    for (Instruction& instruction : block)
      if (!add_accesses(instruction, is_unconditional, kernel, builders))
        for (FootprintBuilder& builder : builders) builder.give_up(instruction);
  }
  for (auto [array, builder] : zip(interface.arrays, builders)) builder.describe(array);
}

}  // namespace lambent::compiler
