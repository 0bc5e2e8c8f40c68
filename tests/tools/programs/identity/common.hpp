#pragma once

#include <lambent/parallel_for.hpp>

// One kernel, in every file that calls this.
inline int squared(int x) {
  lambent::parallel_for(1, [&](int i) {
    if (i == 0) x *= x;
  });
  return x;
}

int first_part(int x);
int second_part(int x);
