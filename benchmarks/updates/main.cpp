// Plain updates of shared places on LAMBENT_DEVICE, beside what people write by hand. Compares results, then times.
// Usage: shared_updates [PART_OF_A_NAME]
#include "../timing.hpp"
#include "peers.hpp"

#include <lambent/lambent.hpp>

#include <cstdio>
#include <random>
#include <stdexcept>
#include <string>
#include <thread>

namespace benchmarks {
namespace {

namespace lm = lambent;

constexpr int items = 1 << 25;

constexpr const char* opencl_peers = R"(
kernel void scatter(global const int* places, global const float* amounts, global float* cells) {
  volatile global int* cell = (volatile global int*)&cells[places[get_global_id(0)]];
  const float amount = amounts[get_global_id(0)];
  for (int seen = *cell, expected = ~seen; seen != expected;) {
    expected = seen;
    seen = atomic_cmpxchg(cell, expected, as_int(as_float(expected) + amount));
  }
})";

template <class T>
lm::buffer<T> random_below(int limit) {
  std::vector<T> numbers(items);
  std::mt19937 random(limit);
  for (T& number : numbers) number = static_cast<T>(random() % limit);
  return lm::buffer<T>(numbers);
}

class Contest {
 public:
  explicit Contest(std::string wanted) : wanted_(std::move(wanted)) {}

  // The terms are small integers, so that every order gives the same sum.
  template <class T>
  void sum(const std::string& name) {
    if (!is_wanted(name)) return;
    const lm::buffer<T> x = random_below<T>(3);
    lm::parallel_for(items, [=](int i) { x[i] -= 1; });
    T ours = 0, theirs = 0;
    const auto add_up = [&] {
      ours = 0;
      lm::parallel_for(items, [&ours, x](int i) { ours += x[i]; });
    };
    compare(name, "lm::reduce", add_up, [&] { theirs = lm::reduce(x, T(0)); }, [&] { return ours == theirs; });
  }

  void count(int bins) {
    const std::string name = "++counts[label[i]], " + std::to_string(bins) + " bins";
    if (!is_wanted(name)) return;
    const lm::buffer<int> label = random_below<int>(bins), counts(bins), theirs(bins);
    const auto ours = [=] {
      lm::parallel_for(bins, [=](int bin) { counts[bin] = 0; });
      lm::parallel_for(items, [=](int i) { ++counts[label[i]]; });
    };
    const auto agree = [&] { return counts.to_vector() == theirs.to_vector(); };
    if (backend_ == lm::backend::cpu) {
      return compare(
          name, "OpenMP's reduction", ours, [&] { count_with_openmp(own(label), items, own(theirs), bins); }, agree);
    }
#ifdef LAMBENT_HAS_CUB
    if (backend_ == lm::backend::cuda)
      return compare(
          name, "CUB", ours, [&] { count_with_cub(own(label), items, own(theirs), bins, queue_.native()); }, agree);
#endif
    compare(name, "lm::histogram", ours, [&] { lm::histogram(label, theirs, [](int bin) { return bin; }); }, agree);
  }

  void scatter(int size) {
    const std::string name = "cells[place[i]] += amount[i], " + std::to_string(size) + " cells";
    if (!is_wanted(name)) return;
    const lm::buffer<int> place = random_below<int>(size);
    const lm::buffer<float> amount = random_below<float>(4), cells(size), theirs(size);
    lm::parallel_for(items, [=](int i) { amount[i] += 1; });
    const auto ours = [=] { lm::parallel_for(items, [=](int i) { cells[place[i]] += amount[i]; }); };
    const auto agree = [&] { return cells.to_vector() == theirs.to_vector(); };
    if (backend_ == lm::backend::cpu)
      compare(
          name, "OpenMP's atomics", ours, [&] { scatter_with_openmp(own(place), own(amount), items, own(theirs)); },
          agree);
    if (backend_ == lm::backend::opencl) {
      const auto by_hand =
          lm::program::opencl(queue_.device(), opencl_peers).kernel<void(const int*, const float*, float*)>("scatter");
      compare(name, "atomic_cmpxchg", ours, [&] { by_hand(items, place, amount, theirs); }, agree);
    }
#ifdef LAMBENT_HAS_CUB
    if (backend_ == lm::backend::cuda)
      compare(
          name, "atomicAdd", ours,
          [&] { scatter_with_cuda(own(place), own(amount), items, own(theirs), queue_.native()); }, agree);
#endif
  }

  // An atomic whose result is used cannot be combined.
  void contend() {
    const std::string name = "fetch_add on one double, 2^24 times";
    if (!is_wanted(name)) return;
    constexpr int turns = 1 << 24, total = turns / 2 * 3;
    const lm::buffer<double> real(1), last_real(1);
    const lm::buffer<long> whole(1), last_whole(1);
    const auto take_turns = [](const auto& counter, const auto& last) {
      lm::parallel_for(1, [=](int) { counter[0] = 0; });
      lm::parallel_for(turns, [=](int i) {
        if (lm::atomic_ref(counter[0]).fetch_add(1 + i % 2) >= total - 1 - i % 2) last[0] = 1;
      });
    };
    compare(
        name, "the same on a long", [&] { take_turns(real, last_real); }, [&] { take_turns(whole, last_whole); },
        [&] { return real[0] == double(whole[0]) && last_real[0] == 1; }, 1);
  }

  // Only one item at a time can succeed.
  void retry() {
    const std::string name = "compare_exchange on one double, 2^18 times";
    if (!is_wanted(name)) return;
    constexpr int turns = 1 << 18;
    const lm::buffer<double> retried(1), added(1), before(turns);
    const auto ours = [=] {
      lm::parallel_for(turns, [=](int i) {
        const lm::atomic_ref sum(retried[0]);
        for (before[i] = sum.load(); !sum.compare_exchange_weak(before[i], before[i] + 1);) {
        }
      });
    };
    const auto theirs = [=] {
      lm::parallel_for(turns, [=](int i) { before[i] = lm::atomic_ref(added[0]).fetch_add(1); });
    };
    compare(name, "fetch_add", ours, theirs, [&] { return retried[0] == turns && added[0] == turns; }, 1);
  }

 private:
  bool is_wanted(const std::string& name) const { return name.find(wanted_) != std::string::npos; }

  template <class T>
  T* own(const lm::buffer<T>& elements) const {
    return static_cast<T*>(elements.native(queue_));
  }

  void compare(const std::string& name, const char* peer, auto ours, auto theirs, auto agree,
               int gpu_batch = 20) const {
    ours();
    theirs();
    if (!agree()) throw std::runtime_error("the results of " + name + " differ");
    const auto wait = [&] { queue_.wait(); };
    // Idle threads spin for a while, and would take cores from the next turn.
    const auto rest = [&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(backend_ == lm::backend::cpu ? 30 : 0));
    };
    const std::vector<double> times =
        race({{ours, wait, rest}, {theirs, wait, rest}},
             queue_.device().info().is_gpu ? gpu_batch : std::min(gpu_batch, 5), gpu_batch == 1 ? 3 : 9);
    std::printf("%-48s %10.3f %10.3f %6.2f  %s\n", name.c_str(), times[0] * 1e3, times[1] * 1e3, times[1] / times[0],
                peer);
    std::fflush(stdout);
  }

  std::string wanted_;
  const lm::queue& queue_ = lm::default_queue();
  lm::backend backend_ = queue_.device().backend();
};

}  // namespace
}  // namespace benchmarks

int main(int count, char** arguments) try {
  const lambent::device device = lambent::default_queue().device();
  std::printf("2^25 items on %s (%s)\n%-48s %10s %10s %6s  peer\n", device.id().c_str(), device.info().name.c_str(),
              "work", "Lambent ms", "peer ms", "speed");
  benchmarks::Contest contest(count > 1 ? arguments[1] : "");
  contest.sum<float>("sum += x[i], floats");
  contest.sum<double>("sum += x[i], doubles");
  contest.sum<int>("sum += x[i], ints");
  for (const int bins : {4, 200, 4000}) contest.count(bins);
  for (const int size : {1 << 18, 1 << 24}) contest.scatter(size);
  contest.contend();
  contest.retry();
} catch (const std::exception& error) {
  std::fprintf(stderr, "shared_updates: %s\n", error.what());
  return 1;
}
