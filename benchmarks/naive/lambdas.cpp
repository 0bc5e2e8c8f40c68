#include <lambent/lambent.hpp>

namespace {

void launch(int count, const auto& body) { lambent::parallel_for(count, body); }
void launch(int rows, int columns, const auto& body) { lambent::parallel_for(lambent::range{rows, columns}, body); }
void launch(int planes, int rows, int columns, const auto& body) {
  lambent::parallel_for(lambent::range{planes, rows, columns}, body);
}

}  // namespace

#define ON_DEVICE
#include "kernels.hpp"

std::vector<naive::Case> naive::cases_for_lambent() { return all_cases(); }
