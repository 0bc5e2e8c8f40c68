// Reduces a sequence that is divided among ranks. Neighbours are folded in a tree that depends on nothing but their
// indices, so rounding is the same however it is divided. Each rank folds the nodes whose children are all its own, and
// rank 0 folds what is left loose at the borders.
#pragma once

#include <lambent/detail/algorithms/launch.hpp>
#include <lambent/detail/algorithms/operands.hpp>
#include <lambent/detail/algorithms/values.hpp>
#include <lambent/mpi/world.hpp>

#include <map>
#include <vector>

namespace lambent::detail::algorithms {

inline constexpr std::int64_t tree_fan_in = 32;

// The elements are level 0.
template <class T>
struct tree_node {
  std::int64_t level, index;
  registers<T, 1> value;
};

// One rank's nodes of one level: some loose ones, those that make `parents` whole nodes of the next, and more loose
// ones.
struct tree_level {
  tree_level(std::int64_t first_node, std::int64_t count)
      : first(first_node),
        before(smaller(pieces(first, tree_fan_in) * tree_fan_in - first, count)),
        parents((count - before) / tree_fan_in),
        loose(count - parents * tree_fan_in) {}

  tree_level next() const { return {(first + before) / tree_fan_in, parents}; }
  std::int64_t position_of_loose(std::int64_t number) const {
    return number + (number < before ? 0 : parents * tree_fan_in);
  }

  std::int64_t first, before, parents, loose;
};

template <class T, class Op>
T fold_loose_nodes(const std::vector<tree_node<T>>& loose, const Op& op) {
  std::map<std::pair<std::int64_t, std::int64_t>, running<T>> nodes;
  for (const tree_node<T>& node : loose) nodes[{node.level, node.index}].append(node.value[0], op);
  // The lowest level goes first, and from the left, so every parent gets its children in order.
  while (nodes.size() > 1) {
    const auto [place, sum] = *nodes.begin();
    nodes.erase(nodes.begin());
    nodes[{place.first + 1, place.second / tree_fan_in}].append(*sum, op);
  }
  return *nodes.begin()->second;
}

inline namespace LAMBENT_LAUNCH_NAMESPACE {

// Returns the parents.
template <class Source, class Op, class T>
buffer<T> fold_level(const queue& queue, const Source& source, const tree_level& level, const buffer<T>& loose,
                     const Op& op, std::source_location where) {
  const buffer<T> parents = temporary<T>(queue, larger<std::int64_t>(level.parents, 1), where);
  const auto kernel = [=](std::int64_t item) {
    if (item >= level.parents) {
      loose[item - level.parents] = source[level.position_of_loose(item - level.parents)];
      return;
    }
    const std::int64_t first = level.before + item * tree_fan_in;
    T sum = source[first];
    for (std::int64_t child = 1; child < tree_fan_in; ++child) {
      const T next = source[first + child];
      sum = static_cast<T>(op(sum, next));
    }
    parents[item] = sum;
  };
  lambent::parallel_for(queue, level.parents + level.loose, kernel, where);
  return parents;
}

template <class Source, class Op, class T = typename Source::value_type>
std::vector<tree_node<T>> fold_own_nodes(const queue& queue, const Source& source, tree_level level, const Op& op,
                                         std::source_location where) {
  std::vector<tree_level> levels;
  std::vector<tree_node<T>> nodes;
  for (; level.parents + level.loose != 0; level = level.next()) {
    for (std::int64_t number = 0; number < level.loose; ++number)
      nodes.push_back({std::ssize(levels), level.first + level.position_of_loose(number), {}});
    levels.push_back(level);
  }
  if (nodes.empty()) return nodes;

  const buffer<T> loose = temporary<T>(queue, std::ssize(nodes), where);
  buffer<T> parents = fold_level(queue, source, levels[0], loose, op, where);
  for (std::size_t number = 1, taken = 0; number < levels.size(); ++number) {
    taken += static_cast<std::size_t>(levels[number - 1].loose);
    parents = fold_level(queue, elements_of(parents), levels[number], loose.subspan(taken), op, where);
  }
  const buffer_view<const T> values = loose.read(where);
  for (std::size_t number = 0; number < nodes.size(); ++number) nodes[number].value[0] = values[number];
  return nodes;
}

// `make_source` gives this rank's elements, which are `count` of them all from the index `first` on.
template <class T, class Op>
T reduce_over_ranks(World& world, const auto& make_source, std::int64_t first, std::int64_t count, T init, const Op& op,
                    std::source_location where) {
  std::vector<tree_node<T>> nodes;
  run_together(
      world, [&] { nodes = fold_own_nodes(queue_of(world), make_source(), {first, count}, op, where); }, where);
  nodes = gather_elements(world, nodes.data(), nodes.size(), where);
  const auto finish = [&] {
    if (!nodes.empty()) init = static_cast<T>(op(init, fold_loose_nodes(nodes, op)));
  };
  run_together(world, finish, where);
  broadcast_bytes(world, std::addressof(init), sizeof init, where);
  return init;
}

}  // namespace LAMBENT_LAUNCH_NAMESPACE
}  // namespace lambent::detail::algorithms
