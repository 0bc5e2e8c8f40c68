#include "launches.hpp"

#include <lambent/atomic_ref.hpp>
#include <lambent/parallel_for.hpp>

namespace benchmarks {
namespace {

namespace lm = lambent;

template <class T>
using Buffer = lm::buffer<T>;

Launch launch(const char* name, const auto& items, const auto& body) {
  return {name, [=] { lm::parallel_for(items, body); }};
}

}  // namespace

std::vector<Launch> LAUNCHES(const Inputs& in, const Outputs& out) {
  const int side = in.side, n = side * side, bodies = int(in.bodies.size()), quarter = side / 4;
  return {launch("c = a + b", n, Add<Buffer>{out.numbers, in.a, in.b}),
          launch("c = 2 * a", n, Scale<Buffer>{out.numbers, in.a}),
          launch("byte inversion", 4 * n, Invert<Buffer>{out.bytes, in.bytes}),
          launch("stencil, interior only", lm::range{side - 2, side - 2},
                 Stencil<Buffer, Edge::left_out>{out.numbers, in.a, side}),
          launch("stencil, edge tested", lm::range{side, side}, Stencil<Buffer, Edge::tested>{out.numbers, in.a, side}),
          launch("stencil, indices clamped", lm::range{side, side},
                 Stencil<Buffer, Edge::clamped>{out.numbers, in.a, side}),
          launch("Black-Scholes", n / 4,
                 BlackScholes<Buffer>{out.numbers, out.more_numbers, in.a, in.b, in.a, 0.02f, 0.3f}),
          launch("Mandelbrot", lm::range{quarter, quarter}, Mandelbrot<Buffer>{out.counts, quarter, 1000}),
          launch("N-body", bodies, NBody<Buffer>{out.numbers, in.bodies, bodies}),
          launch("tiled product", lm::nd_range{lm::range{quarter, quarter}, lm::range{16, 16}},
                 TiledProduct<Buffer, lm::item<2, 16, 16>>{out.numbers, in.a, in.b, quarter}),
          launch("local histogram", lm::nd_range{n / 256, 256},
                 Histogram<Buffer, lm::item<1, 256>, lm::atomic_ref<unsigned>>{out.totals, in.bytes, 4 * n})};
}

}  // namespace benchmarks
