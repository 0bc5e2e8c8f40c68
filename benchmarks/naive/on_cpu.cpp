// Usage: naive_kernels [PART_OF_NAME...]
// Times kernels that are written the plain way on `cpu`, beside the same source under g++'s OpenMP, and OpenBLAS.
#include "../cpu/turns.hpp"
#include "openblas.hpp"
#include "problem.hpp"

#include <lambent/lambent.hpp>

namespace {

using namespace naive;

template <class T>
void run(const Case& each, int n, Kernel<T> ours, Kernel<T> openmp) {
  Problem<T> problem(each, n);
  const Operands<T> operands = problem.operands();
  std::vector<std::function<void()>> contenders{[&] { ours(operands); }, [&] { openmp(operands); }};
  if (const std::function<void()> call = call_of(each.library, operands)) contenders.push_back(call);

  const std::vector<T> before = problem.out;
  const auto result_of = [&](int who) {
    std::ranges::copy(before, operands.out.begin());
    contenders[who]();
    return problem.out;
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
  setenv("LAMBENT_DEVICE", "cpu", /*replace=*/1);
  if (openblas() == nullptr) fmt::print("skipped OpenBLAS: {}\n", dlerror());
  const lambent::device_info& info = lambent::device::find("cpu").info();
  fmt::print("{}, {} threads, {}\n", info.name, info.compute_units, info.language_version);
  fmt::print("{:<22}{:>8}{:>9}{:>10}{:>7}{:>10}{:>7}\n", "median ms", "n", "lambent", "OpenMP", "speed", "OpenBLAS",
             "speed");
  for_wanted_cases({argv + 1, argv + argc}, cases_for_openmp(), [](const Case& each, auto ours, auto theirs) {
    for (const int n : each.sizes.on_cpu) run(each, n, ours, theirs);
  });
} catch (const std::exception& error) {
  fmt::print(stderr, "naive_kernels: {}\n", error.what());
  return 1;
}
