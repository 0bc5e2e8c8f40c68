// Ten small kernels, for benchmarks/compile-time.
#include <lambent/lambent.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

namespace lm = lambent;
using Floats = std::vector<float>;

void add(Floats& c, const Floats& a, const Floats& b) {
  lm::parallel_for(c.size(), [&](std::size_t i) { c[i] = a[i] + b[i]; });
}

void axpy(Floats& y, float a, const Floats& x) {
  lm::parallel_for(y.size(), [&](std::size_t i) { y[i] += a * x[i]; });
}

void invert(std::vector<std::uint8_t>& pixels) {
  lm::parallel_for(pixels.size(), [&](std::size_t i) { pixels[i] = 255 - pixels[i]; });
}

void sigmoid(Floats& out, const Floats& in) {
  lm::transform(in, out, [](float x) { return 1 / (1 + std::exp(-x)); });
}

void clamp(const lm::buffer<float>& values, float low, float high) {
  lm::parallel_for(values.size(), [=](int i) { values[i] = std::clamp(values[i], low, high); });
}

void lengths(Floats& out, const Floats& x, const Floats& y) {
  lm::parallel_for(out.size(), [&](int i) { out[i] = std::sqrt(x[i] * x[i] + y[i] * y[i]); });
}

void blur(Floats& out, const Floats& in, int rows, int columns) {
  lm::parallel_for(lm::range{rows - 2, columns - 2}, [&](int y, int x) {
    int at = (y + 1) * columns + x + 1;
    out[at] = (in[at - 1] + in[at + 1] + in[at - columns] + in[at + columns]) / 4;
  });
}

void histogram(std::vector<int>& bins, const std::vector<std::uint8_t>& bytes) {
  lm::parallel_for(bytes.size(), [&](std::size_t i) { ++lm::atomic_ref<int>(bins[bytes[i]]); });
}

void matrix_times_vector(Floats& y, const Floats& matrix, const Floats& x) {
  lm::parallel_for(y.size(), [&](std::size_t row) {
    float sum = 0;
    for (std::size_t column = 0; column < x.size(); ++column) sum += matrix[row * x.size() + column] * x[column];
    y[row] = sum;
  });
}

void collatz(std::vector<int>& steps) {
  lm::parallel_for(steps.size(), [&](int i) {
    int count = 0;
    for (std::uint64_t n = i + 1; n != 1; ++count) n = n % 2 == 0 ? n / 2 : 3 * n + 1;
    steps[i] = count;
  });
}
