// The chores that the examples share: a size from the command line, a stopwatch, and reporting a failure.
#pragma once

#include <charconv>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <stdexcept>
#include <string>

namespace example {

// The program's only argument, or `usual` if there is none.
inline int size_argument(int argc, char** argv, const char* meaning, int usual, int most) {
  if (argc < 2) return usual;
  const char* end = argv[1] + std::strlen(argv[1]);
  int size = 0;
  if (argc == 2 && std::from_chars(argv[1], end, size).ptr == end && size >= 1 && size <= most) return size;
  throw std::invalid_argument(std::string("the only argument is ") + meaning + ", a whole number from 1 to " +
                              std::to_string(most));
}

double milliseconds(auto&& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

inline void check(bool holds, const char* complaint) {
  if (!holds) throw std::runtime_error(complaint);
}

// Returns the exit status.
inline int report(const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}

}  // namespace example
