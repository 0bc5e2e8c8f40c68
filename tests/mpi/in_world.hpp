#pragma once

#include "support/helpers.hpp"

#include <lambent/mpi.hpp>

namespace mpi = lambent::mpi;

// Every rank runs every test.
class InWorld : public testing::Test {
 protected:
  const mpi::world world;
  const int last_rank = world.size() - 1;

  // Gives each rank the whole array, so that all check it.
  template <class T, std::size_t N>
  std::vector<T> whole(const mpi::array<T, N>& array) const {
    std::vector<T> elements = array.gather();
    world.broadcast(elements);
    return elements;
  }
};
