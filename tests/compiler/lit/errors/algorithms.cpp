// RUN: %verify_errors
#include <lambent/lambent.hpp>

#include <functional>

namespace lm = lambent;

struct Answer {
  virtual int score() const;
};

struct Survey {
  std::vector<Answer> answers;
};

int refused_input(const Survey& survey) {
  // expected-error@+1 {{uses a virtual function or base of 'survey.answers[]' (Answer)}}
  return lm::transform_reduce(survey.answers, 0, std::plus<>(), [](const Answer& answer) { return answer.score(); });
}

int refused_capture(const std::vector<int>& numbers, int (*weigh)(int)) {
  // expected-error@+1 {{uses 'weigh' (int (*)(int)), which holds a pointer}}
  return lm::reduce(numbers, 0, [=](int a, int b) { return a + weigh(b); });
}

void refused_elements(std::vector<int*>& pointers) {
  lm::sort(pointers, [](int* a, int* b) { return *a < *b; });  // expected-error {{'pointers[]'}}
}
