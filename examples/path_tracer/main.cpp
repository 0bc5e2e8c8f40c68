// A path tracer that was written as a serial program. Only the loop over the pixels, in main, knows of Lambent.
#include "../example.hpp"
#include "camera.hpp"
#include "scene.hpp"

#include <lambent/lambent.hpp>

#define STB_IMAGE_WRITE_IMPLEMENTATION
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"  // in stb
#include <stb/stb_image_write.h>

namespace {

constexpr int width = 480, height = 270, most_bounces = 12;

Vec3 radiance(const Scene& scene, Ray ray, Random& random) {
  Vec3 tint{1, 1, 1};
  for (int bounce = 0; bounce < most_bounces; ++bounce) {
    const auto hit = scene.intersect(ray);
    if (!hit) {
      const float t = 0.5F * (ray.direction.y + 1);
      return tint * Vec3{std::lerp(0.9F, 0.3F, t), std::lerp(0.8F, 0.5F, t), 0.9F};
    }
    const Material& material = scene.material(*hit);
    if (const Lamp* lamp = std::get_if<Lamp>(&material)) return tint * lamp->glow;
    const auto next = std::visit([&](const auto& m) { return m.scatter(ray, *hit, random); }, material);
    if (!next) break;
    tint = tint * next->tint;
    ray = {hit->point, unit(next->direction)};
  }
  return {};
}

class Image {
 public:
  void set(int x, int y, const Vec3& colour) {
    for (int c = 0; c < 3; ++c)
      bytes_[3 * (y * width + x) + c] = std::lround(255 * std::pow(std::clamp(colour[c], 0.0F, 1.0F), 1 / 2.2F));
  }
  double mean_difference(const Image& other, int y) const {
    double sum = 0;
    for (int k = 3 * y * width; k < 3 * (y + 1) * width; ++k) sum += std::abs(bytes_[k] - other.bytes_[k]);
    return sum / (3 * width);
  }
  bool save(const char* path) const { return stbi_write_png(path, width, height, 3, bytes_.data(), 0) != 0; }

 private:
  std::vector<std::uint8_t> bytes_ = std::vector<std::uint8_t>(std::size_t{3} * width * height);
};

Scene make_scene() {
  Scene scene;
  Random random(1);
  scene.add({0, -200, 0}, 200, Matte{{0.45F, 0.45F, 0.4F}});
  for (int a = -8; a < 8; ++a)
    for (int b = -8; b < 8; ++b) {
      Vec3 centre{float(a) + 0.8F * random.next(), 0, float(b) + 0.8F * random.next()};
      centre.y = std::sqrt(200.2F * 200.2F - centre.x * centre.x - centre.z * centre.z) - 200;
      const Vec3 colour{random.next(), random.next(), random.next()};
      const float kind = random.next();
      if (kind < 0.6F)
        scene.add(centre, 0.2F, Matte{colour * colour});
      else if (kind < 0.8F)
        scene.add(centre, 0.2F, Metal{colour, 0.3F * random.next()});
      else if (kind < 0.92F)
        scene.add(centre, 0.2F, Glass{1.5F});
      else
        scene.add(centre, 0.2F, Lamp{3 * colour});
    }
  scene.add({0, 1, 0}, 1, Glass{1.5F});
  scene.add({-2.2F, 1, -1}, 1, Matte{{0.7F, 0.2F, 0.1F}});
  scene.add({2.2F, 1, -1}, 1, Metal{{0.8F, 0.7F, 0.5F}, 0});
  scene.finish();
  return scene;
}

}  // namespace

int main(int argc, char** argv) try {
  const int samples = example::size_argument(argc, argv, "the number of samples for each pixel", 16, 100'000);
  const Scene scene = make_scene();
  const Camera camera({1, 2.5F, 11}, {0, 0.7F, 0}, 25, float(width) / height, 0.1F);
  const auto pixel = [&](int x, int y) {
    Random random(y * width + x);
    Vec3 sum;
    for (int sample = 0; sample < samples; ++sample) {
      const float u = (float(x) + random.next()) / width, v = (float(y) + random.next()) / height;
      sum += radiance(scene, camera.ray(u, v, random), random);
    }
    return sum / float(samples);
  };

  Image image;
  const auto render = [&] {
    lambent::parallel_for(lambent::range{height, width}, [&](int y, int x) { image.set(x, y, pixel(x, y)); });
  };
  render();  // the driver builds the kernel here
  const double device_time = example::milliseconds(render);

  // A path that rounds differently may bounce elsewhere, so single pixels need not agree.
  constexpr int row_step = 10;
  Image plain;
  const double loop_time = example::milliseconds([&] {
    for (int y = 0; y < height; y += row_step)
      for (int x = 0; x < width; ++x) plain.set(x, y, pixel(x, y));
  });
  for (int y = 0; y < height; y += row_step)
    example::check(image.mean_difference(plain, y) < 3, "the picture differs from the plain loop's");

  example::check(image.save("marbles.png"), "cannot write marbles.png");
  std::printf("Wrote marbles.png on %s in %.1f ms. A plain loop took %.1f ms for a tenth of the rows\n",
              lambent::default_queue().device().id().c_str(), device_time, loop_time);
} catch (const std::exception& error) {
  return example::report(error);
}
