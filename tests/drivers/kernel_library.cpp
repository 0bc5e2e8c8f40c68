#include <lambent/buffer.hpp>
#include <lambent/parallel_for.hpp>

// Returns with the kernel in flight.
extern "C" void add_in_library(const lambent::buffer<int>& cells) {
  lambent::parallel_for(cells.size(), [=](int i) { ++cells[i]; });
}
