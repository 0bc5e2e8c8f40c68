// Spheres in a tree of bounding boxes.
#pragma once

#include "materials.hpp"

#include <array>
#include <limits>
#include <vector>

struct Box {
  static constexpr float infinity = std::numeric_limits<float>::infinity();
  Vec3 low{infinity, infinity, infinity}, high = -low;
  void include(const Vec3& p) {
    low = {std::min(low.x, p.x), std::min(low.y, p.y), std::min(low.z, p.z)};
    high = {std::max(high.x, p.x), std::max(high.y, p.y), std::max(high.z, p.z)};
  }
  bool meets(const Ray& ray, float far) const {
    float near = 0;
    for (int axis = 0; axis < 3; ++axis) {
      float a = (low[axis] - ray.origin[axis]) / ray.direction[axis],
            b = (high[axis] - ray.origin[axis]) / ray.direction[axis];
      if (a > b) std::swap(a, b);
      near = std::max(near, a);
      far = std::min(far, b);
    }
    return near <= far;
  }
};

struct Sphere {
  Vec3 centre;
  float radius;
  int material;
  std::optional<Hit> intersect(const Ray& ray, float far) const {
    const Vec3 offset = centre - ray.origin;
    const float along = dot(offset, ray.direction), squared = along * along - dot(offset, offset) + radius * radius;
    if (squared < 0) return std::nullopt;
    for (float t : {along - std::sqrt(squared), along + std::sqrt(squared)}) {
      if (t < 1e-3F || t > far) continue;
      const Vec3 normal = (ray.at(t) - centre) / radius;
      const bool outside = dot(ray.direction, normal) < 0;
      return Hit{t, ray.at(t), outside ? normal : -normal, outside, material};
    }
    return std::nullopt;
  }
};

class Scene {
 public:
  void add(Vec3 centre, float radius, Material material) {
    spheres_.push_back({centre, radius, int(materials_.size())});
    materials_.push_back(material);
  }
  void finish() { build(0, int(spheres_.size())); }
  const Material& material(const Hit& hit) const { return materials_.at(hit.material); }

  std::optional<Hit> intersect(const Ray& ray) const {
    std::optional<Hit> nearest;
    std::array<int, 32> stack;
    int depth = 0;
    stack[depth++] = 0;
    while (depth > 0) {
      const Node& node = nodes_[stack[--depth]];
      if (!node.box.meets(ray, nearest ? nearest->t : Box::infinity)) continue;
      if (node.count == 0) {
        stack[depth++] = node.left;
        stack[depth++] = node.right;
      }
      for (int i = node.first; i < node.first + node.count; ++i)
        if (auto hit = spheres_[i].intersect(ray, nearest ? nearest->t : Box::infinity)) nearest = hit;
    }
    return nearest;
  }

 private:
  struct Node {
    Box box;
    int left = 0, right = 0, first = 0, count = 0;
  };
  int build(int first, int last) {
    Node node;
    for (int i = first; i < last; ++i) {
      const Sphere& s = spheres_[i];
      node.box.include(s.centre - Vec3{s.radius, s.radius, s.radius});
      node.box.include(s.centre + Vec3{s.radius, s.radius, s.radius});
    }
    const int number = int(nodes_.size());
    nodes_.emplace_back();
    if (last - first <= 2) {
      node.first = first;
      node.count = last - first;
    } else {
      const Vec3 size = node.box.high - node.box.low;
      const int axis = size.x > size.z ? 0 : 2, middle = (first + last) / 2;
      std::sort(spheres_.begin() + first, spheres_.begin() + last,
                [=](const Sphere& a, const Sphere& b) { return a.centre[axis] < b.centre[axis]; });
      node.left = build(first, middle);
      node.right = build(middle, last);
    }
    nodes_[number] = node;
    return number;
  }
  std::vector<Sphere> spheres_;
  std::vector<Material> materials_;
  std::vector<Node> nodes_;
};
