// A thin lens, which blurs what is out of focus.
#pragma once

#include "random.hpp"

class Camera {
 public:
  Camera(Vec3 from, Vec3 to, float degrees, float aspect, float aperture) : origin_(from), lens_(aperture / 2) {
    const float half = std::tan(degrees * std::numbers::pi_v<float> / 360) * std::sqrt(dot(to - from, to - from));
    right_ = unit(cross(to - from, {0, 1, 0}));
    up_ = unit(cross(right_, to - from));
    across_ = 2 * half * aspect * right_;
    down_ = -2 * half * up_;
    corner_ = to - across_ / 2 - down_ / 2;
  }
  Ray ray(float u, float v, Random& random) const {
    const Vec3 disk = lens_ * random.in_disk(), start = origin_ + disk.x * right_ + disk.y * up_;
    return {start, unit(corner_ + u * across_ + v * down_ - start)};
  }

 private:
  Vec3 origin_, corner_, across_, down_, right_, up_;
  float lens_;
};
