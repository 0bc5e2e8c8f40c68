// How each kind of surface scatters a ray.
#pragma once

#include "random.hpp"

#include <algorithm>
#include <optional>
#include <variant>

struct Hit {
  float t;
  Vec3 point, normal;
  bool outside;
  int material;
};

struct Bounce {
  Vec3 direction, tint;
};

struct Matte {
  Vec3 colour;
  std::optional<Bounce> scatter(const Ray&, const Hit& hit, Random& random) const {
    return Bounce{hit.normal + 0.999F * random.direction(), colour};
  }
};

struct Metal {
  Vec3 colour;
  float roughness;
  std::optional<Bounce> scatter(const Ray& ray, const Hit& hit, Random& random) const {
    const Vec3 out = reflect(ray.direction, hit.normal) + roughness * random.direction();
    if (dot(out, hit.normal) <= 0) return std::nullopt;
    return Bounce{out, colour};
  }
};

struct Glass {
  float index;
  std::optional<Bounce> scatter(const Ray& ray, const Hit& hit, Random& random) const {
    const float ratio = hit.outside ? 1 / index : index;
    const float cosine = std::min(-dot(ray.direction, hit.normal), 1.0F);
    const float squared = 1 - ratio * ratio * (1 - cosine * cosine);
    const float head_on = std::pow((1 - ratio) / (1 + ratio), 2.0F);
    if (squared < 0 || random.next() < head_on + (1 - head_on) * std::pow(1 - cosine, 5.0F))
      return Bounce{reflect(ray.direction, hit.normal), {1, 1, 1}};
    return Bounce{ratio * ray.direction + (ratio * cosine - std::sqrt(squared)) * hit.normal, {1, 1, 1}};
  }
};

struct Lamp {
  Vec3 glow;
  std::optional<Bounce> scatter(const Ray&, const Hit&, Random&) const { return std::nullopt; }
};

using Material = std::variant<Matte, Metal, Glass, Lamp>;
