// Random numbers and directions, from a generator for each pixel.
#pragma once

#include "geometry.hpp"

#include <numbers>
#include <random>

class Random {
 public:
  explicit Random(unsigned seed) : engine_(seed * 2654435761U + 1) {}
  float next() { return uniform_(engine_); }
  Vec3 direction() {
    const float z = 2 * next() - 1, angle = 2 * std::numbers::pi_v<float> * next(), r = std::sqrt(1 - z * z);
    return {r * std::cos(angle), r * std::sin(angle), z};
  }
  Vec3 in_disk() {
    while (true) {
      const Vec3 p{2 * next() - 1, 2 * next() - 1, 0};
      if (dot(p, p) < 1) return p;
    }
  }

 private:
  std::minstd_rand engine_;
  std::uniform_real_distribution<float> uniform_{0, 1};
};
