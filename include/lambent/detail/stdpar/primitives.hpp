// The few operations that all standard algorithms are made of. One that is refused must leave the user's elements fit
// for the standard library to start again, so only an algorithm's last launch overwrites its input.
#pragma once

#include <lambent/algorithms.hpp>
#include <lambent/detail/stdpar/operands.hpp>

namespace lambent::detail::algorithms::stdpar {

struct call {
  lambent::queue queue;
  std::source_location where;
};

// Indices, in order.
using selection = buffer<int64_t>;

inline namespace LAMBENT_LAUNCH_NAMESPACE {

// A launch chooses its own device, unless it has buffers. Several that share those must choose together.
inline call with_one_device(const call& asked, effort needed, std::initializer_list<operand> operands) {
  return {choose_queue(asked.queue, needed, operands, asked.where), asked.where};
}

template <class... Indexed>
call for_selecting(const call& asked, int64_t count, const Indexed&... inputs) {
  return with_one_device(asked, {count, 40, 4, /*has_result=*/true}, {inputs.as_operand(false)...});
}

template <class Index = int64_t, class Body>
void each(const call& on, int64_t count, const Body& items) {
  if (count > 0) lambent::parallel_for(on.queue, count, [&items](Index i) { items(i); }, on.where);
}

template <class Index = int64_t, class T, class From>
T sum_of(const call& on, int64_t count, T init, const From& from) {
  T sum = -T(0);
  each<Index>(on, count, [&](Index i) { sum += static_cast<T>(from(i)); });
  return static_cast<T>(init + sum);
}

// `count` if there is none. The stretches grow, so that an early match costs little.
template <class Test>
int64_t first_index(const call& on, int64_t count, const Test& test) {
  int64_t found = count;
  for (int64_t begin = 0, size = 1 << 18; begin < found; begin += size, size *= 16) {
    each(on, smaller(size, count - begin), [&](int64_t i) {
      if (static_cast<bool>(test(begin + i)) && begin + i < found) found = begin + i;
    });
  }
  return found;
}

template <class T, class From>
buffer<T> gather(const call& on, int64_t count, const From& from) {
  const buffer<T> gathered = temporary<T>(on.queue, count, on.where);
  each(on, count, [&](int64_t i) { gathered[i] = from(i); });
  return gathered;
}

// One kernel, if `op` turns out to be made of shared updates, as a minimum or a sum of several members is.
template <class Index, class T, class Op, class From>
T fold_by_updates(const call& on, int64_t count, T total, const Op& op, const From& from) {
  each<Index>(on, count, [&](Index i) {
    lambent_rule(kernel_rule::only_updates, ".total");
    const T term = from(i);
    total = static_cast<T>(op(total, term));
  });
  return total;
}

// A function of an index mostly follows pointers, whose bounds a plain range finds far more cheaply than work-groups
// do. So unless the input `IsStored`, its terms are stored first.
template <class Index, bool IsStored, class T, class Op, class From>
T fold(const call& on, int64_t count, T total, const Op& op, const From& from) {
  if constexpr (commutes<Op, T> && standard<Op, std::plus, T> && !std::is_same_v<T, bool>) {
    return sum_of<Index>(on, count, total, from);
  } else {
    if (lambent_has_kernels(reinterpret_cast<void (*)()>(&fold_by_updates<Index, T, Op, From>), gate_kind::shortcut, "",
                            false))
      return fold_by_updates<Index>(on, count, total, op, from);
    if constexpr (IsStored) {
      if (count > 0) total = reduce_all(on.queue, source_of<T>(from), count, running<T>(total), op, on.where);
    } else {
      constexpr int64_t most_terms = (int64_t{1} << 30) / sizeof(T);
      const call there = with_one_device(on, {count, 100, 3, /*has_result=*/true}, {});
      for (int64_t first = 0; first < count; first += most_terms) {
        const buffer<T> terms =
            gather<T>(there, smaller(most_terms, count - first), [&](int64_t i) { return from(first + i); });
        total = reduce_all(there.queue, elements_of(terms), count_of(terms), running<T>(total), op, on.where);
      }
    }
    return total;
  }
}

// Returns the end of the output.
template <class Index = int64_t, indexable Out, class From>
Out write(const call& on, Out first, int64_t count, const From& from) {
  const indexed out(first, count);
  each<Index>(on, count, [&](Index i) { out(i) = from(i); });
  return advanced(first, larger<int64_t>(count, 0));
}

// The input may be the output.
template <movable It, class From>
It rewrite(const call& on, It first, int64_t count, const From& from) {
  const auto staged = gather<value_type<It>>(on, count, from);
  return write(on, first, count, [&](int64_t i) { return staged[i]; });
}

// Each element is tested once, and all algorithms share the kernels that then find the indices.
using verdicts = buffer<std::uint8_t>;

template <class Test>
verdicts judge(const call& on, int64_t count, const Test& test) {
  return gather<std::uint8_t>(on, count, [&](int64_t i) { return static_cast<bool>(test(i)); });
}

struct judged_index {
  using value_type = int64_t;
  static constexpr std::size_t bytes_in_memory = 8;
  static constexpr bool may_be_on_host = false;

  // Negative if it is not wanted.
  int64_t operator[](int64_t i) const { return (items[i] != 0) == wanted ? i : -1; }

  verdicts items;
  bool wanted;
};

template <class = void>
selection indices_where(const call& on, const verdicts& judged, bool wanted) {
  const int64_t count = count_of(judged);
  const selection indices = temporary<int64_t>(on.queue, count, on.where);
  const int64_t kept = compact(
      on.queue, judged_index{judged, wanted}, count, elements_of(indices), count,
      [](int64_t index) { return index >= 0; }, on.where);
  return indices.subspan(0, static_cast<std::size_t>(kept), on.where);
}

template <class Test>
selection select(const call& on, int64_t count, const Test& test) {
  return indices_where(on, judge(on, count, test), true);
}

// Element i is the input's at the i-th index.
template <class Indexed>
auto through(const selection& indices, const Indexed& in) {
  return [&indices, &in](int64_t i) -> decltype(auto) {
    if constexpr (requires { typename Indexed::T; }) {
      return in(indices[i]);
    } else {
      return std::remove_cvref_t<decltype(in(i))>(in(indices[i]));
    }
  };
}

}  // namespace LAMBENT_LAUNCH_NAMESPACE
}  // namespace lambent::detail::algorithms::stdpar
