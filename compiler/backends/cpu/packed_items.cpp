#include "backends/cpu/packed_items.hpp"

#include "backends/cpu/row.hpp"
#include "backends/cpu/vector/cost.hpp"
#include "backends/full_unrolling.hpp"
#include "ir/builtins.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Support/SaveAndRestore.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <deque>

namespace lambent::compiler::cpu {
namespace {

using namespace llvm;

constexpr unsigned fewest_sums = 16;
// These bound the time that a vain attempt takes.
constexpr std::uint64_t most_private_bytes = 1536;
constexpr unsigned longest_unrolled_loop = 1024, longest_item = 4000;

// Of a loop with a barrier. Empty if there is no such loop.
std::optional<std::size_t> most_carried_values(Function& item) {
  LoopInfo loops((DominatorTree(item)));
  std::optional<std::size_t> most;
  for (CallInst* barrier : calls_of(Builtin::barrier, item))
    if (const Loop* loop = loops.getLoopFor(barrier->getParent()))
      most = std::max(most.value_or(0), range_size(loop->getHeader()->phis()));
  return most;
}

unsigned position_of_last_source(PHINode& variable, const DenseMap<const Value*, unsigned>& positions) {
  unsigned last = 0;
  SmallSetVector<PHINode*, 8> joined;
  joined.insert(&variable);
  for (unsigned next = 0; next < joined.size(); ++next)
    for (Value* source : joined[next]->incoming_values()) {
      if (auto* other = dyn_cast<PHINode>(source))
        joined.insert(other);
      else
        last = std::max(last, positions.lookup(source));
    }
  return last;
}

// Puts a loop's variables in the order in which its body computes them. Their slots keep that order, and so become the
// lanes of vectors.
void order_blocks_of_sums(Function& item) {
  DenseMap<const Value*, unsigned> positions;
  for (BasicBlock* block : ReversePostOrderTraversal(&item))
    for (Instruction& instruction : *block) positions.try_emplace(&instruction, positions.size());
  for (BasicBlock& block : item) {
    if (!hasNItemsOrMore(block.phis(), fewest_sums)) continue;
    SmallVector<std::pair<unsigned, PHINode*>> variables;
    for (PHINode& variable : block.phis())
      variables.emplace_back(position_of_last_source(variable, positions), &variable);
    stable_sort(variables, less_first());
    for (PHINode* variable : make_second_range(variables)) variable->moveBefore(block, block.getFirstNonPHIIt());
  }
}

// An instruction set that has no vectors across items follows the others.
void pack_where_faster(const Kernel& kernel, PackedItems& packed, PassRunner& passes) {
  std::deque<Row> rows;
  for (const GroupRegions::Region& region : packed.regions.all)
    rows.emplace_back(*region.function, region.argument_shapes, passes);
  std::uint64_t row_length = kernel.interface.groups->extent[kernel.interface.dimensions - 1];
  bool others_gain = true;
  ArrayRef<InstructionSet> sets = instruction_sets_of(*kernel.module);
  for (unsigned isa : reverse(seq<unsigned>(sets.size()))) {
    const InstructionSet& set = sets[isa];
    if (!kernel.interface.has_isa(isa) || (!set.runs_masked_code && !others_gain)) continue;
    SmallVector<Function*> functions;
    double gain = 0;
    for (auto [row, region] : zip(rows, packed.regions.all)) {
      functions.push_back(&pack_region(region, packed.record, set.unit, passes));
      if (std::optional<double> across = row.cycles(set.unit, row_length))
        gain += region.frequency * (*across - cycles_alone(*functions.back(), set.unit));
    }
    if (gain > 0 || !set.runs_masked_code)
      packed.functions[set.name] = std::move(functions);
    else
      others_gain = false;
  }
}

}  // namespace

std::uint64_t PackedItems::bytes() const {
  std::uint64_t all = record.bytes;
  for (const GroupRegions::Slot& slot : regions.slots) all += slot.is_variable ? slot.bytes : 0;
  return all;
}

std::optional<PackedItems> pack_items(Kernel& kernel, PassRunner& passes) {
  std::optional<std::size_t> carried = most_carried_values(*kernel.item);
  std::uint64_t private_bytes = private_bytes_of(*kernel.item);
  if (!carried || *carried + private_bytes < fewest_sums || private_bytes > most_private_bytes ||
      kernel.item->getInstructionCount() > longest_item)
    return std::nullopt;
  ValueToValueMapTy copies;
  SaveAndRestore copy(kernel.item, CloneFunction(kernel.item, copies));
  Function& item = *kernel.item;
  if (private_bytes != 0) {
    unroll_fully(item, passes, /*limit=*/0, longest_unrolled_loop);
    if (item.getInstructionCount() > longest_item) return std::nullopt;
    passes.run(item, "combine,sroa<modify-cfg>,early-cse<memssa>");
    if (most_carried_values(item) < fewest_sums) return std::nullopt;
  }
  passes.run(item, "loop-simplify,lcssa");
  order_blocks_of_sums(item);
  GroupRegions regions = split_into_regions(kernel, passes);
  ItemRecord record(regions.slots);
  PackedItems packed{std::move(regions), std::move(record)};
  pack_where_faster(kernel, packed, passes);
  return packed.functions.empty() ? std::nullopt : std::optional(std::move(packed));
}

}  // namespace lambent::compiler::cpu
