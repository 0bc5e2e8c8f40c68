#include "backends/gpu/table_pool.hpp"

namespace lambent::compiler::gpu {

using namespace llvm;

TablePool::TablePool(ArrayRef<SpreadLoop> loops, unsigned places) : places_(places), loop_count_(loops.size()) {
  for (const SpreadLoop& loop : loops) {
    std::map<Kind, std::size_t> counts;
    for (const Kind& kind : needs_of(loop)) tables_[kind].resize(std::max(tables_[kind].size(), ++counts[kind]));
  }
}

SmallVector<TablePool::Kind> TablePool::needs_of(const SpreadLoop& loop) const {
  LLVMContext& context = loop.steps->getContext();
  SmallVector<Kind> needs;
  for (const Value* input : loop.inputs)
    needs.emplace_back(input->getType()->isPointerTy() ? Type::getInt64Ty(context) : input->getType(),
                       loop.same_for_all.contains(input) ? 1 : tuning::spread_threads);
  needs.append(loop.runs.size(), {Type::getInt64Ty(context), tuning::spread_threads});
  auto for_all_steps = [&](Type* type) {
    return Kind(
        type, tuning::spread_threads * (places_ + (loop.layout == SpreadLoop::Layout::joined ? 0 : padding_of(*type))));
  };
  for (const Value* value : loop.handed)
    needs.push_back(loop.same_for_all.contains(value)
                        ? Kind(value->getType(), tuning::spread_threads * steps_of_helper(places_))
                        : for_all_steps(value->getType()));
  for (const StoreInst* store : loop.drained) needs.push_back(for_all_steps(store->getValueOperand()->getType()));
  needs.emplace_back(Type::getInt32Ty(context), tuning::spread_threads);
  return needs;
}

unsigned TablePool::fewest_items() const { return places_ / steps_of_helper(places_); }

unsigned TablePool::bytes() const {
  unsigned bytes = alignTo(4 * words_for_a_loop * loop_count_, tuning::access_width);
  for (const auto& [kind, tables] : tables_)
    bytes += tables.size() * alignTo(std::uint64_t{kind.second} * Table::size_of(*kind.first), tuning::access_width);
  return bytes;
}

SmallVector<Table> TablePool::take(const SpreadLoop& loop, TileBuilder& builder) {
  std::map<Kind, unsigned> taken;
  return map_to_vector(needs_of(loop), [&](const Kind& kind) {
    Table& table = tables_[kind][taken[kind]++];
    if (!table.memory)
      table = builder.add_table(kind.first, kind.second, kind.second > tuning::spread_threads ? "steps" : "posted");
    return table;
  });
}

}  // namespace lambent::compiler::gpu
