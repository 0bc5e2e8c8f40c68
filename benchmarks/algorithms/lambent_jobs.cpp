#include "../../examples/sgemm.hpp"
#include "jobs.hpp"

#include <lambent/lambent.hpp>

#include <memory>
#include <ranges>

namespace benchmarks {

namespace lm = lambent;

Jobs lambent_jobs(const Inputs& inputs) {
  const std::size_t n = inputs.words.size();
  const lm::buffer<std::uint32_t> words(inputs.words), out(n), values(n), bins(256);
  const lm::buffer<float> a(inputs.a), b(inputs.b), c(n);
  const lm::buffer<std::uint8_t> bytes(std::span(reinterpret_cast<const std::uint8_t*>(inputs.words.data()), 4 * n));
  const auto number = std::make_shared<double>();
  const auto last_number = [=] { return *number; };
  const auto contents = [](const auto& buffer) { return [=] { return digest(buffer.to_vector()); }; };
  const auto unsort = [=] {
    lm::copy(words, out);
    lm::copy(std::views::iota(0U, static_cast<unsigned>(n)), values).wait();
  };

  Jobs jobs;
  jobs["reduce"] = {[=] { *number = lm::reduce(words, 0U); }, last_number};
  jobs["reduce, by a lambda"] = {
      [=] { *number = lm::reduce(words, 0U, [](std::uint32_t x, std::uint32_t y) { return x ^ y; }); }, last_number};
  jobs["transform"] = {[=] { lm::transform(a, b, c, std::plus<>{}).wait(); }, contents(c)};
  jobs["dot product"] = {[=] {
                           const auto product = [&](std::size_t i) { return a[i] * b[i]; };
                           *number =
                               lm::reduce(std::views::iota(std::size_t{0}, n) | std::views::transform(product), 0.F);
                         },
                         last_number};
  jobs["scan"] = {[=] { lm::inclusive_scan(words, out).wait(); }, contents(out)};
  jobs["copy_if"] = {[=] { *number = double(lm::copy_if(words, out, [](std::uint32_t x) { return x % 2 == 0; })); },
                     [=] { return digest(out.to_vector(), std::size_t(*number)); }};
  jobs["byte histogram"] = {[=] { lm::histogram(bytes, bins, [](std::uint8_t x) { return x; }).wait(); },
                            contents(bins)};
  jobs["sort"] = {[=] { lm::sort(out).wait(); }, contents(out), unsort};
  jobs["sort with values"] = {[=] { lm::sort_by_key(out, values).wait(); }, contents(values), unsort};
  jobs["sort, by a lambda"] = {[=] { lm::sort(out, [](std::uint32_t x, std::uint32_t y) { return x < y; }).wait(); },
                               contents(out), unsort};

  const lm::buffer<std::uint32_t> keys(keys_in_runs(inputs, mean_run));
  jobs["reduce by key"] = {[=] { *number = double(lm::reduce_by_key(keys, a, out, c)); },
                           [=] { return digest(c.to_vector(), std::size_t(*number)); }};
  jobs["scan by key"] = {[=] { lm::inclusive_scan_by_key(keys, a, c).wait(); }, contents(c)};
  jobs["exclusive scan by key"] = {[=] { lm::exclusive_scan_by_key(keys, words, out, 0U).wait(); }, contents(out)};
  for (const std::uint32_t mean : mean_segments) {
    const lm::buffer<int> offsets(offsets_of_segments(inputs, mean));
    jobs["segments of " + std::to_string(mean)] = {[=] { lm::segmented_reduce(a, offsets, c, 0.F).wait(); },
                                                   [=] { return digest(c.to_vector(), offsets.size() - 1); }};
  }

  constexpr std::size_t cells = matrix_side * matrix_side;
  if (n < cells) return jobs;
  const auto matrix_of = [](const std::vector<float>& elements) {
    const sgemm::Matrix matrix(matrix_side, matrix_side / 4);
    std::memcpy(static_cast<void*>(matrix.data()), elements.data(), cells * sizeof(float));
    return matrix;
  };
  const sgemm::Matrix left = matrix_of(inputs.a), right = matrix_of(inputs.b), product(matrix_side, matrix_side / 4);
  jobs["SGEMM"] = {[=] { sgemm::multiply(lm::default_queue(), left, right, product).wait(); }, contents(product)};
  return jobs;
}

}  // namespace benchmarks
