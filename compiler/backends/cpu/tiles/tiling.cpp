#include "backends/cpu/tiles/tiling.hpp"

#include "backends/cpu/tiles/flat_rows.hpp"
#include "backends/cpu/tiles/permutation.hpp"
#include "backends/cpu/tiles/product.hpp"
#include "backends/cpu/tiles/sweep.hpp"
#include "backends/cpu/tiles/tuning.hpp"
#include "backends/cpu/vector/entry_values.hpp"
#include "backends/cpu/vector/memory.hpp"
#include "backends/cpu/vector/obstacles.hpp"
#include "optimize/flat_index.hpp"
#include "optimize/straight_code.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/Support/Process.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace lambent::compiler::cpu {
namespace {

using namespace llvm;

bool reads_in_loop(const Divergence& row) {
  return any_of(instructions(row.function()), [&](const Instruction& each) {
    return isa<LoadInst>(each) && !row(&each).is_uniform() && row.schedule().loops().getLoopFor(each.getParent());
  });
}

std::unique_ptr<Tiling> tile_loop(const TiledItem& original, Report& obstacles) {
  ValueToValueMapTy copies;
  TiledItem item = original;
  item.function = CloneFunction(original.function, copies);
  bool had_branches = item.dimensions > 1 && straighten_loops(*item.function);
  item.passes->run(*item.function, "loop-simplify,lcssa");
  LoopAnalyses analyses(*item.function);
  for (Loop* loop : analyses.loops.getLoopsInPreorder()) {
    if (!loop->isInnermost() ||
        none_of(loop->blocks(), [](BasicBlock* block) { return any_of(*block, IsaPred<LoadInst>); }))
      continue;
    Expected<ItemLoop> found = ItemLoop::of(*loop, item.dimensions, analyses);
    if (!found) {
      std::string why = toString(found.takeError());
      if (item.dimensions > 1) obstacles.emplace_back("no tiles, since " + why, loop->getHeader()->getTerminator());
    } else if (std::unique_ptr<Tiling> product = tile_product(item, *found)) {
      return product;
    } else if (std::unique_ptr<Tiling> sweep = had_branches ? nullptr : tile_sweep(item, *found, analyses)) {
      return sweep;
    }
  }
  return nullptr;
}

}  // namespace

std::unique_ptr<Tiling> choose_tiling(const Kernel& kernel, const Divergence& row, PassRunner& passes,
                                      Report& obstacles) {
  const Interface& interface = kernel.interface;
  bool has_loop = reads_in_loop(row);
  bool has_far_access =
      any_of(instructions(row.function()), [&](const Instruction& each) { return is_scattered(each, row); });
  // Combined updates keep totals that the rows share.
  if ((!has_loop && !has_far_access) || !interface.combined_variables.empty() || !interface.combined_tables.empty() ||
      !interface.has_independent_items() || kernel.item->getInstructionCount() > tuning::max_tiled_instructions ||
      find_obstacle(row) || sys::Process::GetEnv("LAMBENT_NEVER_VECTORIZE"))
    return nullptr;

  auto tile = [&](Function* function, unsigned dimensions) {
    TiledItem item{function, dimensions, &interface, &passes};
    std::unique_ptr<Tiling> tiling = has_loop ? tile_loop(item, obstacles) : nullptr;
    return tiling || !has_far_access ? std::move(tiling) : tile_permutation(item);
  };
  if (interface.dimensions == 1) {
    EntryValues known = find_entry_values(*kernel.item);
    if (std::optional<Unflattened> plane =
            unflatten(*kernel.item, [&](const Instruction& value) { return known.contains(&value); }, passes))
      if (std::unique_ptr<Tiling> tiling = tile(plane->item, 2))
        return tile_flat_rows(*plane->row_length, std::move(tiling));
  }
  return tile(kernel.item, interface.dimensions);
}

}  // namespace lambent::compiler::cpu
