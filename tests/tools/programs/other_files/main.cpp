#include "material.hpp"

#include <lambent/lambent.hpp>

#include <cstdio>

namespace {

int shift = 0;

double load_of(const Material& material, int i) { return weight(material.density(i)); }

}  // namespace

int main() {
  const Material steel(2);
  gravity = 10;
  calibrate(1);
  shift = 1000;
  std::vector<double> load(100);
  lambent::parallel_for(load.size(),
                        [&](int i) { load[i] = load_of(steel, i) + Point(i).y + twice(primes[i % 4]) + shift; });
  const double sum = lambent::transform_reduce(load, 0.0, std::plus<>(), [](double x) { return weight(x) - 10 * x; });
  std::printf("%g %g %g", load[0], load[99], sum);
}
