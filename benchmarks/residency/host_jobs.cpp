#include "host_jobs.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <memory>
#include <numeric>
#include <queue>
#include <string>
#include <unordered_map>
#include <vector>

namespace {

struct Random {
  std::uint32_t operator()() { return (state = state * 6364136223846793005 + 1442695040888963407) >> 33; }

  std::uint64_t state = 1;
};

std::vector<std::uint32_t> random_numbers(int count) {
  std::vector<std::uint32_t> numbers(count);
  std::ranges::generate(numbers, Random());
  return numbers;
}

std::uint64_t sort_numbers() {
  std::vector<std::uint32_t> numbers = random_numbers(300'000);
  std::sort(numbers.begin(), numbers.end());
  return numbers[1234];
}

std::uint64_t sort_strings() {
  std::vector<std::string> words;
  for (const std::uint32_t number : random_numbers(60'000)) words.push_back(std::to_string(number));
  std::sort(words.begin(), words.end());
  return words[77].size() + words[999][3];
}

template <class Map>
std::uint64_t count_keys() {
  Map counts;
  for (const std::uint32_t number : random_numbers(200'000)) ++counts[number % 20'000];
  std::uint64_t sum = 0;
  for (const auto& [key, count] : counts) sum += std::uint64_t{key} * count;
  return sum;
}

// Sums and products of numbers, in brackets.
class Parser {
 public:
  explicit Parser(const std::string& text) : next_(text.c_str()), end_(next_ + text.size()) {}

  std::uint64_t sum() {
    std::uint64_t value = product();
    while (take('+')) value += product();
    return value;
  }

 private:
  bool take(char wanted) {
    while (*next_ == ' ') ++next_;
    return *next_ == wanted && *next_++ != 0;
  }
  std::uint64_t product() {
    std::uint64_t value = atom();
    while (take('*')) value *= atom();
    return value;
  }
  std::uint64_t atom() {
    std::uint64_t value = 0;
    if (!take('(')) return next_ = std::from_chars(next_, end_, value).ptr, value;
    value = sum();
    take(')');
    return value;
  }

  const char *next_, *end_;
};

void write_expression(std::string& text, Random& random, int depth) {
  if (depth == 0) {
    text += std::to_string(random() % 10'000);
    return;
  }
  text += '(';
  write_expression(text, random, depth - 1);
  text += random() % 2 == 0 ? " + " : "*";
  write_expression(text, random, depth - 1);
  text += ')';
}

std::uint64_t parse() {
  std::string text;
  Random random;
  write_expression(text, random, 15);
  std::uint64_t sum = 0;
  for (int pass = 0; pass < 20; ++pass) sum += Parser(text).sum();
  return sum;
}

std::uint64_t multiply_matrices() {
  constexpr int side = 300;
  std::vector<std::vector<double>> a(side, std::vector<double>(side, 1.5)), b = a, c = a;
  for (int i = 0; i < side; ++i) {
    for (int k = 0; k < side; ++k) {
      for (int j = 0; j < side; ++j) c[i][j] += a[i][k] * b[k][j];
    }
  }
  return static_cast<std::uint64_t>(c[7][9]);
}

std::uint64_t relax_grid() {
  constexpr int side = 256;
  std::vector<float> now(std::size_t{side} * side, 1), next = now;
  std::iota(now.begin(), now.begin() + side, 0);
  for (int step = 0; step < 400; ++step, now.swap(next)) {
    for (int y = 1; y < side - 1; ++y) {
      for (int at = y * side + 1; at < (y + 1) * side - 1; ++at)
        next[at] = 0.25F * (now[at - side] + now[at - 1] + now[at + 1] + now[at + side]);
    }
  }
  return static_cast<std::uint64_t>(now[2 * side + 100]);
}

std::uint64_t find_paths() {
  constexpr std::uint32_t nodes = 50'000, degree = 8;
  const std::vector<std::uint32_t> edges = random_numbers(nodes * degree);
  std::vector<std::uint64_t> distances(nodes, UINT32_MAX);
  using Reached = std::pair<std::uint64_t, std::uint32_t>;
  std::priority_queue<Reached, std::vector<Reached>, std::greater<>> front;
  for (front.emplace(distances[0] = 0, 0); !front.empty();) {
    const auto [distance, node] = front.top();
    front.pop();
    for (std::uint32_t edge = node * degree; distance == distances[node] && edge < (node + 1) * degree; ++edge) {
      const std::uint32_t other = edges[edge] % nodes;
      if (const std::uint64_t far = distance + edges[edge] % 97; far < distances[other])
        front.emplace(distances[other] = far, other);
    }
  }
  return std::accumulate(distances.begin(), distances.end(), std::uint64_t{0});
}

struct Shape {
  virtual ~Shape() = default;
  virtual double grow(double by) = 0;
};

template <int Sides>
struct Polygon final : Shape {
  double grow(double by) override { return Sides * (length += by); }

  double length = 1;
};

std::uint64_t call_virtually() {
  std::vector<std::unique_ptr<Shape>> shapes(1000);
  for (std::size_t i = 0; i < shapes.size(); ++i)
    shapes[i] = i % 100 < 50 ? std::unique_ptr<Shape>(new Polygon<3>) : std::make_unique<Polygon<4>>();
  double sum = 0;
  for (int pass = 0; pass < 4000; ++pass) {
    for (const std::unique_ptr<Shape>& shape : shapes) sum += shape->grow(0.5);
  }
  return static_cast<std::uint64_t>(sum);
}

constexpr HostJob jobs[] = {{"sorting numbers", sort_numbers},
                            {"sorting strings", sort_strings},
                            {"std::map", count_keys<std::map<std::uint32_t, int>>},
                            {"std::unordered_map", count_keys<std::unordered_map<std::uint32_t, int>>},
                            {"parsing", parse},
                            {"a product of nested vectors", multiply_matrices},
                            {"a stencil", relax_grid},
                            {"shortest paths", find_paths},
                            {"tiny virtual functions", call_virtually},
                            {}};

}  // namespace

#ifdef __LAMBENT__
const HostJob* checked_jobs() { return jobs; }
#else
const HostJob* plain_jobs() { return jobs; }
#endif
