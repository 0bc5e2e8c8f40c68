// Each kernel as a user of Lambent would write it. The peers define functions of the same names, with pointers for
// spans.
#pragma once

#include <span>

namespace lambdas {

template <class T>
using In = std::span<const T>;

void mandelbrot(std::span<int> steps, int n);
void black_scholes(std::span<float> call, In<float> price, In<float> strike, In<float> years, int n);
void n_body(std::span<float> pull, In<float> bodies, int n);
void tiled_product(std::span<float> c, In<float> a, In<float> b, int n);
void stencil(std::span<float> out, In<float> in, int n);
void convolution(std::span<float> out, In<float> image, In<float> weights, int n);
void sparse_product(std::span<float> y, In<int> starts, In<int> columns, In<float> values, In<float> x, int n);
void ray_tracer(std::span<float> picture, In<float> spheres, int n);
void mior(std::span<int> breathed, In<int> link_counts, In<int> links, In<int> feeders, int n);
void triad(std::span<float> a, In<float> b, In<float> c, int n);

}  // namespace lambdas
