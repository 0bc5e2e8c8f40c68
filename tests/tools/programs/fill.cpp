// Compiled twice into one program, with FILL set to each of two names: once with the plugin and once without.
#include "fill.hpp"

void FILL(const lambent::queue& queue, const lambent::buffer<int>& cells, int amount) {
  lambent::parallel_for(queue, cells.size(), Add{cells, amount});
}
