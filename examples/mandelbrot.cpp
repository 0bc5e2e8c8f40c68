// Renders the Mandelbrot set to a PNG file, and compares the time with that of a plain loop over the same lambda.
// Usage: scripts/run examples/mandelbrot.cpp [FILE.png]
#include "example.hpp"
#include "png.hpp"

#include <lambent/lambent.hpp>

#include <cstdint>
#include <cstdio>
#include <vector>

namespace lm = lambent;

constexpr int width = 1920, height = 1280, max_steps = 512;

struct Rgb {
  std::uint8_t red, green, blue;
  bool operator==(const Rgb&) const = default;
};

int steps_to_escape(float real, float imaginary) {
  float x = 0, y = 0;
  int steps = 0;
  for (; steps < max_steps && x * x + y * y <= 4; ++steps) {
    const float next_x = x * x - y * y + real;
    y = 2 * x * y + imaginary;
    x = next_x;
  }
  return steps;
}

Rgb colour(int steps) {
  if (steps == max_steps) return {0, 0, 0};
  const int glow = 255 * steps / (steps + 16);
  return {std::uint8_t(glow * glow / 255), std::uint8_t(glow), std::uint8_t(64 + glow * (255 - glow) / 128)};
}

int main(int argc, char** argv) try {
  example::check(argc <= 2 && (argc < 2 || argv[1][0] != '-'), "the only argument is the PNG file to write");
  std::vector<Rgb> image(width * height);
  auto paint = [&](int y, int x) {
    constexpr float pixel = 1.f / 512;
    constexpr int origin_x = width * 2 / 3, origin_y = height / 2;
    image[y * width + x] = colour(steps_to_escape((x - origin_x) * pixel, (y - origin_y) * pixel));
  };

  const double loop_time = example::milliseconds([&] {
    for (int y = 0; y < height; ++y) {
      for (int x = 0; x < width; ++x) paint(y, x);
    }
  });
  const std::vector<Rgb> expected = image;

  auto render = [&] { lm::parallel_for(lm::range{height, width}, paint); };
  render();  // the first launch also starts the device
  image.assign(image.size(), {});
  std::vector<Rgb> rendered(image.size());
  const double device_time = example::milliseconds([&] {
    render();
    rendered = image;  // which brings the pixels back
  });

  // A device may fuse a multiplication and an addition, which moves a few pixels on the set's edge.
  std::size_t differing = 0;
  for (std::size_t i = 0; i < image.size(); ++i) differing += rendered[i] != expected[i];
  if (differing > image.size() / 100) {
    std::fprintf(stderr, "%zu pixels differ from the plain loop's\n", differing);
    return 1;
  }

  const char* path = argc > 1 ? argv[1] : "mandelbrot.png";
  example::write_png(path, width, height, 3, image.data());
  const lm::device device = lm::default_queue().device();
  std::printf("Wrote %s (%d x %d) on %s, %s\n", path, width, height, device.id().c_str(), device.info().name.c_str());
  std::printf("Plain loop %.1f ms, Lambent %.1f ms with its copies: a speed-up of %.1f\n", loop_time, device_time,
              loop_time / device_time);
} catch (const std::exception& error) {
  return example::report(error);
}
