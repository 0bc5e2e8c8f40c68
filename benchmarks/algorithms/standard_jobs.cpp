// std::execution::par_unseq, which libstdc++ runs on oneTBB. It has no histogram.
#include "jobs.hpp"

#include <algorithm>
#include <execution>
#include <memory>
#include <numeric>

namespace benchmarks {
namespace {

using Word = std::uint32_t;
constexpr auto policy = std::execution::par_unseq;

struct Row {
  Word key, value;
};

struct State {
  explicit State(const Inputs& inputs) : out(inputs.words), c(inputs.a), rows(out.size()) {}

  std::vector<Word> out;
  std::vector<float> c;
  std::vector<Row> rows;
  double number = 0;
};

}  // namespace

Jobs standard_jobs(const Inputs& inputs) {
  const auto s = std::make_shared<State>(inputs);
  const auto first = inputs.words.begin(), last = inputs.words.end();
  const auto a = inputs.a.begin(), a_end = inputs.a.end(), b = inputs.b.begin();
  const auto last_number = [=] { return s->number; };
  const auto output = [=] { return digest(s->out); };
  const auto unsort = [=] {
    s->out.assign(first, last);
    for (Word i = 0; i < s->rows.size(); ++i) s->rows[i] = {first[i], i};
  };
  const auto row_values = [=] {
    std::transform(s->rows.begin(), s->rows.end(), s->out.begin(), [](Row row) { return row.value; });
    return digest(s->out);
  };

  Jobs jobs;
  jobs["reduce"] = {[=] { s->number = std::reduce(policy, first, last, 0U); }, last_number};
  jobs["reduce, by a lambda"] = {
      [=] { s->number = std::reduce(policy, first, last, 0U, [](Word x, Word y) { return x ^ y; }); }, last_number};
  jobs["transform"] = {[=] { std::transform(policy, a, a_end, b, s->c.begin(), std::plus<>{}); },
                       [=] { return digest(s->c); }};
  jobs["dot product"] = {[=] { s->number = std::transform_reduce(policy, a, a_end, b, 0.F); }, last_number};
  jobs["scan"] = {[=] { std::inclusive_scan(policy, first, last, s->out.begin()); }, output};
  jobs["copy_if"] = {[=] {
                       s->number =
                           double(std::copy_if(policy, first, last, s->out.begin(), [](Word x) { return x % 2 == 0; }) -
                                  s->out.begin());
                     },
                     [=] { return digest(s->out, std::size_t(s->number)); }};
  jobs["sort"] = {[=] { std::stable_sort(policy, s->out.begin(), s->out.end()); }, output, unsort};
  jobs["sort with values"] = {
      [=] { std::stable_sort(policy, s->rows.begin(), s->rows.end(), [](Row x, Row y) { return x.key < y.key; }); },
      row_values, unsort};
  jobs["sort, by a lambda"] = {
      [=] { std::stable_sort(policy, s->out.begin(), s->out.end(), [](Word x, Word y) { return x < y; }); }, output,
      unsort};
  return jobs;
}

}  // namespace benchmarks
