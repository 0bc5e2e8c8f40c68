// Launches over host arrays on a device too small for them, and on two devices at once.
// Usage: beyond_one_device [streaming [GIB] | shared]
#include "timing.hpp"

#include <lambent/lambent.hpp>

#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string_view>

namespace lm = lambent;

namespace {

constexpr int skipped_status = 77;

void check(bool holds) {
  if (!holds) throw std::runtime_error("wrong results");
}

// A limit holds for a whole process, so each contender is a child that runs a job whenever it is sent a byte.
class Child {
 public:
  Child(const char* limit, std::size_t elements) {
    int requests[2], replies[2];
    if (pipe(requests) != 0 || pipe(replies) != 0) throw std::runtime_error("cannot make a pipe");
    if (fork() == 0) {
      setenv("LAMBENT_MEMORY_LIMIT", limit, 1);
      serve(requests[0], replies[1], elements);
    }
    close(requests[0]), close(replies[1]);
    requests_ = requests[1], replies_ = replies[0];
  }

  void run(char job) const {
    if (write(requests_, &job, 1) != 1 || (job != quit && read(replies_, &job, 1) != 1)) {
      throw std::runtime_error("a child has failed");
    }
  }

  static constexpr char add = 'a', verify = 'v', reduce = 'r', quit = 'q';

 private:
  [[noreturn]] static void serve(int requests, int replies, std::size_t elements) {
    std::vector<int> a(elements), b(elements, 3), c(elements);
    const lm::queue gpu(lm::device::best());
    std::int64_t sum = 0;
    for (std::size_t i = 0; i < elements; ++i) sum += a[i] = static_cast<int>(i % 1001);
    for (char job = 0; read(requests, &job, 1) == 1 && job != quit; check(write(replies, &job, 1) == 1)) {
      if (job == add) lm::parallel_for(gpu, elements, [&](std::size_t i) { c[i] = a[i] + b[i]; });
      if (job == verify) check(std::ranges::equal(a, c, [](int in, int out) { return out == in + 3; }));
      if (job == reduce) check(lm::reduce(gpu, a, std::int64_t{0}) == sum);
    }
    std::exit(0);
  }

  int requests_, replies_;
};

bool has_gpu() {
  if (fork() == 0) std::exit(lm::device::best().info().is_gpu ? 0 : 1);  // a driver does not survive a fork
  int status = 0;
  wait(&status);
  return status == 0;
}

void time_streaming(double gibibytes) {
  const auto elements = static_cast<std::size_t>(gibibytes * (1 << 30) / 3 / sizeof(int));
  const Child limited("1G", elements), unlimited("", elements);
  for (const Child* child : {&limited, &unlimited}) {
    for (const char job : {Child::add, Child::verify, Child::reduce}) child->run(job);
  }
  for (const auto& [job, name, arrays] : {std::tuple{Child::add, "c = a + b", 3}, {Child::reduce, "reduce", 1}}) {
    const std::vector<double> times =
        benchmarks::race({{[&] { limited.run(job); }, [] {}}, {[&] { unlimited.run(job); }, [] {}}}, 1);
    std::printf("%-9s over %4.1f GiB: %7.1f ms within 1 GiB, %7.1f ms without a limit: %5.1f%% of the rate\n", name,
                gibibytes / 3 * arrays, 1e3 * times[0], 1e3 * times[1], 100 * times[1] / times[0]);
  }
  for (const Child* child : {&limited, &unlimited}) child->run(Child::quit), wait(nullptr);
}

void time_sharing() {
  const lm::device gpu = lm::device::best(), cpu = lm::device::find("cpu");
  const lm::queue queues[] = {lm::queue(gpu), lm::queue(cpu), lm::queue{gpu, cpu}};
  constexpr int size = 1 << 26;
  std::vector<unsigned> in(size), out(size), expected;
  for (int i = 0; i < size; ++i) in[i] = i;
  for (const int steps : {1, 32, 128, 1024}) {
    std::vector<benchmarks::Contender> contenders;
    for (const lm::queue& queue : queues) {
      const auto scramble = [&] {
        lm::parallel_for(queue, size, [&](int i) {
          unsigned value = in[i];
          for (int step = 0; step < steps; ++step) value = (value ^ value >> 15) * 2654435761U + 1;
          out[i] = value;
        });
        benchmarks::bring_arrays_back();
      };
      // Long enough for a queue on two devices to find its shares.
      for (int launch = 0; launch < (queue.devices().size() > 1 ? 6 : 1); ++launch) {
        std::ranges::fill(out, 0);
        scramble();
        if (contenders.empty()) expected = out;
        check(out == expected);
      }
      contenders.push_back({scramble, [] {}});
    }
    const std::vector<double> times = benchmarks::race(contenders, 1);
    std::printf("%4d steps an item: %s %7.1f ms, cpu %7.1f ms, both %7.1f ms with %3.0f%% on cpu: speed %.2f\n", steps,
                gpu.id().c_str(), 1e3 * times[0], 1e3 * times[1], 1e3 * times[2], 100 * queues[2].shares()[1],
                std::min(times[0], times[1]) / times[2]);
  }
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string_view part = argc > 1 ? argv[1] : "";
  const double gibibytes = argc > 2 ? std::atof(argv[2]) : 12;
  if ((!part.empty() && part != "streaming" && part != "shared") || !(gibibytes > 0)) {
    throw std::invalid_argument("the arguments are `streaming [GIB]`, `shared`, or none");
  }
  if (!has_gpu()) {
    std::puts("beyond_one_device: skipped, as there is no GPU");
    return skipped_status;
  }
  if (part != "shared") time_streaming(gibibytes);
  if (part != "streaming") time_sharing();
} catch (const std::exception& error) {
  std::fprintf(stderr, "beyond_one_device: %s\n", error.what());
  return 1;
}
