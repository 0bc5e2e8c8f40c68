#include "material.hpp"

double rounded(double value);

double gravity = 9.81;
const int primes[] = {2, 3, 5, 7};

namespace {

constexpr double factors[] = {1, 2, 3, 4};
double correction = 0;
std::vector<double> extras(4, 0);

}  // namespace

struct Material::Layers {
  int count;
  std::vector<double> densities;
};

double weight(double mass) { return rounded(mass * gravity + correction + extras[int(mass) % 4]); }

void calibrate(double offset) {
  correction = offset;
  extras.assign(4, 10 * offset);
}

Material::Material(double base) : layers_(new Layers{4, std::vector<double>(4, base)}) {}
Material::~Material() = default;
double Material::density(int layer) const { return layers_->densities[layer % layers_->count] * factors[layer % 4]; }

Point::Point(int step) : x(step), y(2 * step) {}

template <class T>
T twice(T value) {
  return value + value;
}
template int twice(int);
