#pragma once

#include <memory>
#include <vector>

extern double gravity;
extern const int primes[];  // NOLINT(modernize-avoid-c-arrays)

double weight(double mass);
void calibrate(double offset);

class Material {
 public:
  explicit Material(double base);
  ~Material();
  double density(int layer) const;

 private:
  struct Layers;
  std::unique_ptr<Layers> layers_;
};

struct Point {
  explicit Point(int step);
  double x, y;
};

template <class T>
T twice(T value);
