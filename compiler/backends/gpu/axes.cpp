#include "backends/gpu/axes.hpp"

#include "analysis/running_ahead.hpp"
#include "analysis/strides.hpp"

#include <llvm/IR/InstIterator.h>

#include <cmath>

namespace lambent::compiler::gpu {

using namespace llvm;

Axes choose_axes(const Kernel& kernel, unsigned most_crossing) {
  constexpr double leaping_store = 2, transposed_load = 0.25, steps_in_a_loop = 8;
  unsigned dimensions = kernel.interface.dimensions;
  Axes best{dimensions - 1};
  if (dimensions == 1) return best;
  LoopInfo loops((DominatorTree(*kernel.item)));
  SmallVector<Strides, 3> along;
  for (unsigned dimension : seq(dimensions)) along.emplace_back(*kernel.item, kernel.index(dimension));

  std::optional<double> lowest;
  for (unsigned across : reverse(seq(dimensions)))
    for (unsigned down : reverse(seq(dimensions))) {
      if (down == across) continue;
      Axes axes{across, down};
      double cost = 0;
      for (Instruction& access : instructions(*kernel.item)) {
        if (!along[across].leaps(access) || isa<AllocaInst>(getUnderlyingObject(getLoadStorePointerOperand(&access))))
          continue;
        if (axes.crossing.size() < most_crossing && along[down].runs_along_memory(access) &&
            Table::can_hold(*access.getType()) && can_load_ahead(access, loops)) {
          axes.crossing.push_back(&access);
          cost += transposed_load;
        } else {
          cost += (isa<StoreInst>(access) ? leaping_store : 1) *
                  std::pow(steps_in_a_loop, loops.getLoopDepth(access.getParent()));
        }
      }
      if (lowest && cost >= *lowest) continue;
      lowest = cost;
      best = axes;
    }
  return best;
}

}  // namespace lambent::compiler::gpu
