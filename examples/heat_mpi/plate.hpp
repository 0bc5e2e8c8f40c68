// Heat spreading through a square plate whose edges are kept at 0.
#pragma once

#include <lambent/mpi.hpp>

#include <utility>

namespace heat {

namespace lm = lambent;

// The part of its difference from each neighbour that a cell loses in a step. Above a quarter, the steps are unstable.
inline constexpr float rate = 0.2F;

inline float next_temperature(const auto& cells, int y, int x) {
  const float around = cells(y - 1, x) + cells(y + 1, x) + cells(y, x - 1) + cells(y, x + 1);
  return cells(y, x) + rate * (around - 4 * cells(y, x));
}

// A hot ring and a hot disc.
inline float first_temperature(int side, int y, int x) {
  const auto within = [&](float centre_y, float centre_x, float radius) {
    const float dy = (y + 0.5F) / side - centre_y, dx = (x + 0.5F) / side - centre_x;
    return dy * dy + dx * dx < radius * radius;
  };
  const bool is_edge = y == 0 || x == 0 || y == side - 1 || x == side - 1;
  const bool in_ring = within(0.4F, 0.4F, 0.3F) && !within(0.38F, 0.36F, 0.19F);
  return !is_edge && (in_ring || within(0.78F, 0.78F, 0.11F)) ? 1 : 0;
}

using Cells = lm::mpi::array<float, 2>;

class Plate {
 public:
  Plate(const lm::mpi::world& world, int side)
      : world_(world), side_(side), now_(world, {side, side}, {.rows = 1}), next_(world, {side, side}, {.rows = 1}) {
    lm::mpi::parallel_for(world, now_.shape(), [&](int y, int x) { now_(y, x) = first_temperature(side, y, x); });
  }

  void step() {
    lm::mpi::parallel_for(world_, now_.shape(), [&](int y, int x) {
      if (y > 0 && x > 0 && y < side_ - 1 && x < side_ - 1) next_(y, x) = next_temperature(now_, y, x);
    });
    std::swap(now_, next_);
  }

  const Cells& cells() const { return now_; }

 private:
  const lm::mpi::world& world_;
  int side_;
  Cells now_, next_;
};

}  // namespace heat
