// A transformer's attention, softmax(Q K' / sqrt(d)) V, in one kernel. A group takes some queries through the keys a
// block at a time, and rescales its sums when a higher score turns up. So the scores never reach memory.
#pragma once

#include <lambent/lambent.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>

namespace attention {

namespace lm = lambent;

// Heads, places in the sequence, and features.
using Tensor = lm::buffer<lm::bfloat16, 3>;

inline constexpr int features = 64, queries_of_group = 128, keys_of_block = 64;

inline lm::event attend(const lm::queue& queue, const Tensor& q, const Tensor& k, const Tensor& v, const Tensor& out) {
  const int length = int(q.extent(1));
  const float scale = std::numbers::log2e_v<float> / std::sqrt(float(features));
  const lm::range all{q.extent(0), (length + queries_of_group - 1) / queries_of_group * queries_of_group};
  return lm::parallel_for(
      queue, lm::nd_range{all, lm::range{1, queries_of_group}}, [=](lm::item<2, 1, queries_of_group> it) {
        const int head = int(it.group_id(0)), first_query = int(it.group_id(1)) * queries_of_group;
        const auto rows_from = [&](const Tensor& tensor, int first) {
          return [&, first, rows = &tensor(head, 0, 0)](int row, int column) {
            return rows[std::min(first + row, length - 1) * features + column];
          };
        };
        const auto zero = [](int, int) { return 0.F; };
        const auto higher = [](float a, float b) { return std::fmax(a, b); };

        const auto queries = lm::load_tile<queries_of_group, features>(it, rows_from(q, first_query));
        auto sums = lm::load_tile<queries_of_group, features>(it, zero);
        auto total = lm::load_tile<queries_of_group, 1>(it, zero);
        auto top = total.map([](float) { return -INFINITY; });
        for (int first = 0; first < length; first += keys_of_block) {
          const auto keys = lm::load_tile<keys_of_block, features>(it, rows_from(k, first));
          const auto values = lm::load_tile<keys_of_block, features>(it, rows_from(v, first));
          auto scores = lm::load_tile<queries_of_group, keys_of_block>(it, zero);
          scores.add_product(queries, keys.transposed());
          if (first + keys_of_block > length) {
            scores = scores.map([&](int, int key, float score) { return first + key < length ? score : -INFINITY; });
          }

          const auto new_top =
              scores.reduce_rows(higher).map([&](float score, float old) { return higher(score * scale, old); }, top);
          const auto shrinkage = top.map([](float old, float now) { return std::exp2(old - now); }, new_top);
          const auto weights =
              scores.map([&](float score, float now) { return std::exp2(score * scale - now); }, new_top);
          top = new_top;
          total = total.map([](float old, float by, float more) { return old * by + more; }, shrinkage,
                            weights.reduce_rows(std::plus()));
          sums = sums.map(std::multiplies(), shrinkage);
          sums.add_product(weights.map([](float weight) { return lm::bfloat16(weight); }), values);
        }

        sums.map(std::multiplies(), total.map([](float sum) { return 1 / sum; }))
            .store([&](int row, int column, float value) {
              if (first_query + row < length) out(head, first_query + row, column) = value;
            });
      });
}

}  // namespace attention
