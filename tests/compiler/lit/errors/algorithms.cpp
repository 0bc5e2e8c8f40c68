// RUN: %verify_errors
#include <lambent/lambent.hpp>

#include <memory_resource>

namespace lm = lambent;

struct Survey {
  std::pmr::vector<int> answers;
};

int refused_input(const Survey& survey) {
  return lm::reduce(survey.answers, 0);  // expected-error {{uses 'survey.answers' (std::vector<int, std::pmr}}
}

void refused_output(const lm::queue& queue, const std::vector<long>& steps, std::pmr::vector<long>& totals) {
  lm::inclusive_scan(queue, steps, totals);  // expected-error {{uses 'totals' (std::vector<long, std::pmr}}
}

int refused_capture(const std::vector<int>& numbers, const int* weight) {
  // expected-error@+1 {{follows the raw pointer 'weight'}}
  return lm::reduce(numbers, 0, [=](int a, int b) { return a + b * *weight; });
}

void refused_elements(std::vector<int*>& pointers) {
  lm::sort(pointers,
           [](int* a, int* b) { return *a < *b; });  // expected-error {{follows the raw pointer 'pointers[]'}}
}
