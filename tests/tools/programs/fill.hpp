#pragma once

#include <lambent/lambent.hpp>

struct Add {
  lambent::buffer<int> cells;
  int amount;

  void operator()(int i) const { cells[i] += amount; }
};

void with_plugin(const lambent::queue& queue, const lambent::buffer<int>& cells, int amount);
void without_plugin(const lambent::queue& queue, const lambent::buffer<int>& cells, int amount);
