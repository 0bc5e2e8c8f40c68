#include "backends/gpu/product_plan.hpp"

#include "analysis/reuse.hpp"
#include "analysis/work.hpp"

#include <llvm/IR/InstIterator.h>

namespace lambent::compiler::gpu {
namespace {

using namespace llvm;

// Whether more of the loads that the value comes from run along the steps than along the items.
bool runs_along_steps(Value* value, const ItemLoop& loop, const Strides& steps, const Strides& items) {
  int votes = 0;
  SmallSetVector<Value*, 8> sources;
  sources.insert(value);
  for (unsigned next = 0; next < sources.size(); ++next) {
    auto* instruction = dyn_cast<Instruction>(sources[next]);
    if (!instruction || instruction->getParent() != loop.body || isa<PHINode>(instruction)) continue;
    votes += int(items.leaps(*instruction)) - int(steps.leaps(*instruction));
    sources.insert(instruction->value_op_begin(), instruction->value_op_end());
  }
  return votes > 0;
}

// The largest block whose variables fit in registers, and whose tables fit in local memory.
bool choose_block(ProductPlan& plan) {
  for (const LoopVariable& variable : plan.variables) plan.words += divideCeil(Table::size_of(*variable.type()), 4);
  for (const Instruction* each : plan.own) plan.own_cost += gpu_cost_of(*each);
  unsigned most_words = plan.variables.size() == 1 ? tuning::wide_product_words : tuning::product_words;
  for (auto [rows, columns] : {std::pair(8U, 8U), std::pair(4U, 8U), std::pair(4U, 4U), std::pair(2U, 4U)})
    for (unsigned steps : {tuning::product_steps, tuning::product_steps / 2}) {
      plan.rows.block = rows;
      plan.columns.block = columns;
      plan.steps = steps;
      if (plan.items() * plan.words <= most_words && plan.items() * plan.own_cost <= tuning::max_block_cost &&
          plan.local_bytes() <= tuning::max_local_bytes)
        return plan.own_cost != 0;
    }
  return false;
}

}  // namespace

std::optional<ProductPlan> plan_product(const Kernel& kernel, const ItemLoop& loop, const Strides& steps, unsigned down,
                                        unsigned across) {
  std::optional<Reuse> reuse = find_reuse(loop, down, across);
  if (!reuse) return std::nullopt;
  std::array along{Strides(*kernel.item, kernel.index(down)), Strides(*kernel.item, kernel.index(across))};
  auto leaping_stores = [&](const Strides& strides) {
    return count_if(instructions(*kernel.item),
                    [&](Instruction& each) { return isa<StoreInst>(each) && strides.leaps(each); });
  };
  if (leaping_stores(along[0]) < leaping_stores(along[1])) {
    std::swap(down, across);
    std::swap(along[0], along[1]);
    std::swap(reuse->of_rows, reuse->of_columns);
  }
  ProductPlan plan{
      loop, reuse->own, reuse->variables(loop), {down, tuning::product_down}, {across, tuning::product_across}};
  for (Value* value : reuse->of_rows)
    plan.rows.staged.push_back({value, runs_along_steps(value, loop, steps, along[0])});
  for (Value* value : reuse->of_columns)
    plan.columns.staged.push_back({value, runs_along_steps(value, loop, steps, along[1])});
  auto fits = [](const Value* value) { return Table::can_hold(*value->getType()); };
  bool is_possible = all_of(reuse->of_rows, fits) && all_of(reuse->of_columns, fits) &&
                     all_of(plan.variables, [](const LoopVariable& each) { return Table::can_hold(*each.type()); }) &&
                     reuse->of_rows.size() + reuse->of_columns.size() <= tuning::max_product_values;
  return is_possible && choose_block(plan) ? std::optional(std::move(plan)) : std::nullopt;
}

}  // namespace lambent::compiler::gpu
