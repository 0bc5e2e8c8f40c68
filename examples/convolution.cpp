// Filters a picture with a 5 x 5 convolution: a two-dimensional range, a captured table of weights, and lm::vec pixels.
// Usage: scripts/run examples/convolution.cpp [IN.png|IN.jpg OUT.png [blur|sharpen|emboss]]
// With no arguments it embosses a picture of its own into convolution.png.
#include "example.hpp"

#include <lambent/lambent.hpp>

#define STBI_ONLY_PNG
#define STBI_ONLY_JPEG
#define STBI_FAILURE_USERMSG
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"  // in stb
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <memory>
#include <string>
#include <system_error>
#include <vector>

namespace lm = lambent;

struct Picture {
  int width, height;
  int channels;                     // of the file: grey, grey and alpha, RGB, or RGBA
  std::vector<lm::ushort4> pixels;  // RGBA, whatever the file has
};

struct Filter {
  int weights[5][5];  // with a positive sum, by which the result is divided
};

Filter filter_named(const std::string& name) {
  if (name == "blur") {
    return {{{1, 4, 6, 4, 1}, {4, 16, 24, 16, 4}, {6, 24, 36, 24, 6}, {4, 16, 24, 16, 4}, {1, 4, 6, 4, 1}}};
  }
  if (name == "sharpen") return {{{}, {0, 0, -1, 0, 0}, {0, -1, 5, -1, 0}, {0, 0, -1, 0, 0}, {}}};
  if (name == "emboss") return {{{}, {0, -2, -1, 0, 0}, {0, -1, 1, 1, 0}, {0, 0, 1, 2, 0}, {}}};
  throw std::invalid_argument("there is no filter '" + name + "'; choose blur, sharpen or emboss");
}

// Colours count in proportion to their alpha, so that none bleeds out of a transparent area. Edges are repeated.
lm::uchar4 filtered(const Picture& picture, const Filter& filter, int y, int x) {
  lm::long4 sum{};
  int total_weight = 0;
  for (int dy = -2; dy <= 2; ++dy) {
    for (int dx = -2; dx <= 2; ++dx) {
      const int row = std::clamp(y + dy, 0, picture.height - 1), column = std::clamp(x + dx, 0, picture.width - 1);
      const lm::ushort4 pixel = picture.pixels[row * picture.width + column];
      const int weight = filter.weights[2 - dy][2 - dx];
      sum += lm::long4{pixel.x, pixel.y, pixel.z, 1} * (weight * pixel.w);
      total_weight += weight;
    }
  }
  if (sum.w <= 0) return {};
  const lm::long4 divisor = lm::long4{sum.w, sum.w, sum.w, total_weight} * 257;  // also narrows 16 bits to 8
  const lm::long4 mean = (sum + divisor / 2) / divisor;
  auto byte = [](std::int64_t value) { return std::clamp<std::int64_t>(value, 0, 255); };
  return {byte(mean.x), byte(mean.y), byte(mean.z), byte(mean.w)};
}

Picture read_picture(const std::string& path) {
  Picture picture{};
  const std::unique_ptr<stbi_us, void (*)(void*)> samples(
      stbi_load_16(path.c_str(), &picture.width, &picture.height, &picture.channels, 4), stbi_image_free);
  if (!samples) throw std::runtime_error("cannot read " + path + " as a PNG or JPEG: " + stbi_failure_reason());
  picture.pixels.resize(std::size_t(picture.width) * picture.height);
  std::memcpy(picture.pixels.data(), samples.get(), picture.pixels.size() * sizeof(lm::ushort4));
  return picture;
}

Picture draw_rings() {
  Picture picture{768, 512, 3, {}};
  for (int y = 0; y < picture.height; ++y) {
    for (int x = 0; x < picture.width; ++x) {
      const int ring = ((x - 384) * (x - 384) + (y - 256) * (y - 256)) / 4096 % 2;
      picture.pixels.emplace_back(x * 60 + ring * 16000, y * 90 + ring * 16000, 45000 - ring * 20000, 65535);
    }
  }
  return picture;
}

// With the size and the channels of the original.
void write_png(const std::string& path, const std::vector<lm::uchar4>& pixels, const Picture& original) {
  std::vector<std::uint8_t> samples;
  for (const lm::uchar4 pixel : pixels) {
    samples.push_back(pixel.x);
    if (original.channels >= 3) samples.insert(samples.end(), {pixel.y, pixel.z});
    if (original.channels % 2 == 0) samples.push_back(pixel.w);
  }
  if (stbi_write_png(path.c_str(), original.width, original.height, original.channels, samples.data(), 0) == 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + path);
  }
}

int main(int argc, char** argv) try {
  example::check(argc == 1 || argc == 3 || argc == 4, "the arguments are IN.png|IN.jpg OUT.png [blur|sharpen|emboss]");
  const Filter filter = filter_named(argc == 1 ? "emboss" : argc == 3 ? "blur" : argv[3]);
  const Picture picture = argc == 1 ? draw_rings() : read_picture(argv[1]);
  const std::string path = argc == 1 ? "convolution.png" : argv[2];

  std::vector<lm::uchar4> result(picture.pixels.size());
  lm::parallel_for(lm::range{picture.height, picture.width},
                   [&](int y, int x) { result[y * picture.width + x] = filtered(picture, filter, y, x); });

  for (int i = 0; i < std::ssize(result); ++i) {
    example::check(result[i] == filtered(picture, filter, i / picture.width, i % picture.width),
                   "a pixel differs from a plain loop's");
  }
  write_png(path, result, picture);
  std::printf("Wrote %s (%d x %d) on %s\n", path.c_str(), picture.width, picture.height,
              lm::default_queue().device().id().c_str());
} catch (const std::exception& error) {
  return example::report(error);
}
