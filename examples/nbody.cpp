// Gravity between all pairs of bodies, with lm::float4. Each group passes the bodies through local memory, a tile at a
// time, and the state stays on the device from step to step.
// Usage: scripts/run examples/nbody.cpp [BODIES]
#include "example.hpp"

#include <lambent/lambent.hpp>

#include <cmath>
#include <random>
#include <vector>

namespace lm = lambent;

using Bodies = lm::buffer<lm::float4>;  // x, y and z, with the mass in w
constexpr int tile_size = 128, steps = 10;
constexpr float time_step = 0.01f, softening = 0.01f;

template <class Real>
lm::vec<Real, 4> pull(const lm::vec<Real, 4>& on, const lm::vec<Real, 4>& from) {
  const lm::vec<Real, 4> d{from.x - on.x, from.y - on.y, from.z - on.z, 0};
  const Real squared = d.x * d.x + d.y * d.y + d.z * d.z + softening;
  return d * (from.w / (squared * std::sqrt(squared)));
}

lm::event step(const Bodies& bodies, const lm::buffer<lm::float4>& velocities) {
  const int count = int(bodies.size()), tiles = (count + tile_size - 1) / tile_size;
  lm::parallel_for(lm::nd_range{tiles * tile_size, tile_size}, [=](lm::item<1, tile_size> it) {
    auto& tile = it.local<lm::float4[tile_size]>();
    auto body = [&](int i) { return i < count ? bodies[i] : lm::float4{}; };  // those past the end have no mass
    const int me = int(it.global_id());
    const lm::float4 own = body(me);
    lm::float4 acceleration{};
    for (int first = 0; first < count; first += tile_size) {
      tile[it.local_id()] = body(first + it.local_id());
      it.barrier();
      for (const lm::float4& other : tile) acceleration += pull(own, other);
      it.barrier();
    }
    if (me < count) velocities[me] += lm::float4{acceleration.x, acceleration.y, acceleration.z, 0} * time_step;
  });
  return lm::parallel_for(count, [=](int i) { bodies[i] += velocities[i] * time_step; });
}

// Takes one more step, and repeats it for a sample of the bodies in double precision.
void check_step(const Bodies& bodies, const lm::buffer<lm::float4>& velocities) {
  const std::vector<lm::float4> before = bodies.to_vector(), velocities_before = velocities.to_vector();
  step(bodies, velocities);
  for (std::size_t i = 0; i < before.size(); i += before.size() / 100 + 1) {
    lm::double4 velocity(velocities_before[i]);
    for (const lm::float4& other : before) velocity += pull(lm::double4(before[i]), lm::double4(other)) * time_step;
    const lm::double4 position = lm::double4(before[i]) + velocity * time_step;
    for (int k = 0; k < 4; ++k) {
      example::check(std::abs(velocities[i][k] - velocity[k]) < 1e-5 && std::abs(bodies[i][k] - position[k]) < 1e-5,
                     "a body's motion differs from that in double precision");
    }
  }
}

int main(int argc, char** argv) try {
  const int count = example::size_argument(argc, argv, "the number of bodies", 16384, 1'000'000);
  std::minstd_rand random;
  std::normal_distribution<float> coordinate;
  const Bodies bodies(count);
  const lm::buffer<lm::float4> velocities(count);
  for (lm::float4& body : bodies) body = {coordinate(random), coordinate(random), coordinate(random), 1.f / count};

  step(bodies, velocities).wait();  // also starts the device
  const double time = example::milliseconds([&] {
    for (int i = 0; i < steps; ++i) step(bodies, velocities);
    lm::default_queue().wait();
  });
  check_step(bodies, velocities);
  std::printf("%d bodies on %s: %.3f ms a step, %.2f billion interactions a second\n", count,
              lm::default_queue().device().id().c_str(), time / steps, 1e-6 * count * count * steps / time);
} catch (const std::exception& error) {
  return example::report(error);
}
