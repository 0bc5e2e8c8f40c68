// Usage: naive_kernels [PART_OF_NAME...]
// Times kernels that are written the plain way on `cpu`, beside the same source under g++'s OpenMP, and OpenBLAS.
#include "../cpu/turns.hpp"
#include "openblas.hpp"

#include <lambent/lambent.hpp>

#include <fmt/format.h>

#include <random>

namespace {

using namespace naive;

std::mt19937 generator(1);

template <class T>
std::vector<T> random_values(std::size_t count) {
  std::vector<T> values(count);
  for (T& value : values) value = T(generator() % 2048) / 1024 - T(0.9995);
  return values;
}

// Most rows are short, and one in a hundred is long.
void add_sparse_rows(auto& operands) {
  operands.starts = {0};
  for (int row = 0; row < operands.n; ++row) {
    for (unsigned left = generator() % (generator() % 100 == 0 ? 800 : 24); left > 0; --left)
      operands.columns.push_back(std::clamp(row + int(generator() % 4001) - 2000, 0, operands.n - 1));
    std::sort(operands.columns.begin() + operands.starts.back(), operands.columns.end());
    operands.starts.push_back(operands.columns.size());
  }
}

template <class T>
Operands<T> operands_for(const Case& each, int n) {
  const auto count = std::size_t(std::pow(n, each.dimensions)) * each.width;
  Operands<T> operands;
  operands.n = n;
  if (each.is_sparse) add_sparse_rows(operands);
  operands.a = random_values<T>(each.is_sparse ? operands.columns.size() : count);
  operands.b = random_values<T>(count);
  operands.out = random_values<T>(count);
  return operands;
}

template <class T>
void compare(const Case& each, const char* peer, const std::vector<T>& ours, const std::vector<T>& theirs) {
  const T tolerance = T(1e-4) * std::abs(*std::ranges::max_element(theirs, {}, [](T x) { return std::abs(x); }));
  if (!std::ranges::equal(ours, theirs, [&](T x, T y) { return std::abs(x - y) <= tolerance; }))
    throw std::runtime_error(fmt::format("{}: the results differ from {}'s", each.name, peer));
}

template <class T>
void run(const Case& each, int n, Kernel<T> ours, Kernel<T> openmp) {
  Operands<T> operands = operands_for<T>(each, n);
  std::vector<std::function<void()>> contenders{[&] { ours(operands); }, [&] { openmp(operands); }};
  if (const std::function<void()> call = call_of(each.library, operands)) contenders.push_back(call);

  const std::vector<T> before = operands.out;
  const auto result_of = [&](int who) {
    std::ranges::copy(before, operands.out.begin());
    contenders[who]();
    return operands.out;
  };
  const std::vector<T> result = result_of(0);
  compare(each, "OpenMP", result, result_of(1));
  if (contenders.size() == 3 && each.library != Library::as_costly_product)
    compare(each, "OpenBLAS", result, result_of(2));

  const contest::Times times = contest::time_in_turns(contenders, /*calls=*/1, /*rounds=*/5);
  fmt::print("{:<22}{:>8}{:9.2f}", each.name, n, 1e3 * times[0]);
  for (const double time : std::span(times).subspan(1)) fmt::print("{:10.2f}{:7.2f}", 1e3 * time, time / times[0]);
  fmt::print("\n");
  std::fflush(stdout);
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string_view> wanted(argv + 1, argv + argc);
  setenv("LAMBENT_DEVICE", "cpu", /*replace=*/1);
  if (openblas() == nullptr) fmt::print("skipped OpenBLAS: {}\n", dlerror());
  const lambent::device_info& info = lambent::device::find("cpu").info();
  fmt::print("{}, {} threads, {}\n", info.name, info.compute_units, info.language_version);
  fmt::print("{:<22}{:>8}{:>9}{:>10}{:>7}{:>10}{:>7}\n", "median ms", "n", "lambent", "OpenMP", "speed", "OpenBLAS",
             "speed");
  const std::vector<Case> ours = cases_for_lambent(), theirs = cases_for_openmp();
  for (std::size_t number = 0; number < ours.size(); ++number) {
    const Case& each = ours[number];
    const auto is_in_name = [&](std::string_view part) { return std::string_view(each.name).find(part) != part.npos; };
    if (!wanted.empty() && std::ranges::none_of(wanted, is_in_name)) continue;
    for (const int n : each.sizes)
      std::visit([&]<class K>(K kernel) { run(each, n, kernel, std::get<K>(theirs[number].kernel)); }, each.kernel);
  }
} catch (const std::exception& error) {
  fmt::print(stderr, "naive_kernels: {}\n", error.what());
  return 1;
}
