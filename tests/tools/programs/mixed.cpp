// One body type, launched from files compiled with and without the plugin, on one buffer.
#include "fill.hpp"

#include <cstdio>

int main() {
  const lambent::queue opencl(lambent::device::find("opencl")), host(lambent::device::find("host"));
  const lambent::buffer<int> cells(4);
  with_plugin(opencl, cells, 1);
  without_plugin(host, cells, 20);
  with_plugin(opencl, cells, 300);
  try {
    without_plugin(opencl, cells, 4000);
  } catch (const lambent::unsupported_error&) {
    std::printf("%d\n", cells[3]);
  }
}
