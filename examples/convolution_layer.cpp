// A layer of a convolutional network as one matmul. Its first factor gathers each pixel's patch, which is never stored,
// and its last step adds a bias and drops what is negative.
// Usage: scripts/run examples/convolution_layer.cpp [SIDE]
#include "example.hpp"

#include <lambent/lambent.hpp>

#include <algorithm>
#include <random>
#include <vector>

namespace lm = lambent;

constexpr int channels = 64, filters = 128, window = 3, terms = window * window * channels;

int main(int argc, char** argv) try {
  const int side = example::size_argument(argc, argv, "the side of the picture", 256, 2048), pixels = side * side;
  std::vector<lm::half> picture(pixels * channels), weights(terms * filters), out(pixels * filters);
  std::vector<float> bias(filters, 3);
  std::minstd_rand random;
  for (std::vector<lm::half>* values : {&picture, &weights}) {
    for (lm::half& each : *values) each = int(random() % 3) - 1;  // small integers keep every sum exact
  }

  // A pixel's channels lie together, and there are zeros around the picture.
  const auto patch = [&](int pixel, int term) {
    const int place = term / channels;
    const int y = pixel / side + place / window - window / 2, x = pixel % side + place % window - window / 2;
    return y >= 0 && y < side && x >= 0 && x < side ? picture[(y * side + x) * channels + term % channels]
                                                    : lm::half(0);
  };
  const lm::queue queue(lm::device::best(), lm::profiling);
  const auto convolve = [&] {
    return lm::matmul(
        queue, pixels, filters, terms, patch, [&](int term, int filter) { return weights[term * filters + filter]; },
        [&](int pixel, int filter, float sum) { out[pixel * filters + filter] = std::max(0.F, sum + bias[filter]); });
  };
  convolve();  // also starts the device
  const double seconds = convolve().elapsed().count();

  for (int at = 0; at < pixels * filters; at += 1 + pixels / 20) {
    float sum = bias[at % filters];
    for (int term = 0; term < terms; ++term) sum += patch(at / filters, term) * weights[term * filters + at % filters];
    example::check(out[at] == std::max(0.F, sum), "the convolution is wrong");
  }
  std::printf("%d x %d pixels, %d channels to %d, on %s: %.3f ms, %.1f GFLOP/s\n", side, side, channels, filters,
              queue.device().id().c_str(), seconds * 1e3, 2e-9 * pixels * filters * terms / seconds);
} catch (const std::exception& error) {
  return example::report(error);
}
