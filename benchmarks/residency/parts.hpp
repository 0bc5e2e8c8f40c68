// Each prints a table, and throws if a result is wrong.
#pragma once

#include <stdexcept>

inline void require(bool holds, const char* work) {
  if (!holds) throw std::runtime_error(std::string("wrong results from ") + work);
}

void compare_heat();
void compare_pointers();
void compare_solvers(bool with_managed_memory);
void compare_choices(double most_items);
void compare_host_code();
