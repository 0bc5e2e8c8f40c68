#include "host_programs.hpp"

#include <gtest/gtest.h>

namespace {

u32 global_numbers[span_count];

void number(Numbers numbers, u32 salt) {
  for (u32& each : numbers) each = salt = salt * 1664525 + 1013904223;
}

lm::event change_any(const lm::queue& queue, int kind, auto& to, const auto& from, u32 salt) {
  const int n = static_cast<int>(to.size()), m = static_cast<int>(from.size()), width = 100;
  switch (kind) {
    case 0: return lm::parallel_for(queue, n, [&](int i) { to[i] = i * salt; });
    case 1: return lm::parallel_for(queue, n, [&](int i) { to[i] = to[i] * 3 + salt; });
    case 2: return lm::parallel_for(queue, std::min(n, m), [&](int i) { to[i] = from[i] + salt; });
    case 3:
      return lm::parallel_for(queue, n, [&](int i) {
        if (from[i % m] % 3 == 0) to[i] = salt + i;
      });
    case 4:
      return lm::parallel_for(queue, lm::range{std::min(n, m) / width - 2, width - 2}, [&](int y, int x) {
        const int at = (y + 1) * width + x + 1;
        to[at] = from[at - width] + from[at + width] + from[at - 1] + from[at + 1] + salt;
      });
    case 5: return lm::parallel_for(queue, m, [&](int i) { to[from[i] % n] += salt; });
    case 6:
      return lm::parallel_for(queue, n / 10, [&, first = salt % (n / 2)](int i) { to[first + i] = ~from[i % m]; });
    default:
      return lm::parallel_for(queue, lm::nd_range{n / 64 * 32, 32},
                              [&](lm::item<1> it) { to[2 * it.global_id()] ^= from[it.local_id()]; });
  }
}

struct CheckedReader final : foreign::Reader {
  u32 at(Numbers numbers, std::size_t index) const override { return numbers[index] ^ numbers.front(); }
};

const lm::queue& own_queue(const lm::queue& like, const char* device) {
  static const lm::queue second(lm::device::best()), cpu(lm::device::find("cpu"));
  return like.device().backend() == lm::backend::host ? like : device != nullptr ? cpu : second;
}

u32 outcome(void (*run)(State&), const lm::queue& queue) {
  State state(queue);
  run(state);
  for (const Numbers numbers : {Numbers(state.a), Numbers(state.b), Numbers(state.c), state.allocated, state.newed,
                                state.global, state.pooled, state.shared.second}) {
    for (const u32 each : numbers) state.see(each);
  }
  for (const u32 each : state.buffer.read()) state.see(each);
  for (std::vector<u32>& row : state.rows) state.see(foreign::sum(row));
  for (Cell& cell : state.cells) state.see(cell.mass + cell.tag + foreign::sum(cell.neighbours));
  return state.seen;
}

class SameAsOnHost : public testing::Test {
 public:
  explicit SameAsOnHost(void (*run)(State&)) : run_(run) {}

  void TestBody() override {
    static const lm::queue host(lm::device::find("host"));
    EXPECT_EQ(outcome(run_, lm::default_queue()), outcome(run_, host));
  }

 private:
  void (*run_)(State&);
};

}  // namespace

State::State(const lm::queue& queue)
    : queue(queue),
      second_queue(own_queue(queue, nullptr)),
      cpu(own_queue(queue, "cpu")),
      a(vector_count),
      b(vector_count),
      c(span_count * 3),
      rows(row_count),
      cells(row_count * 20),
      allocated(static_cast<u32*>(std::malloc(span_count * sizeof(u32))), span_count),
      newed(new u32[span_count], span_count),
      global(global_numbers),
      pooled(static_cast<u32*>(pool.allocate(span_count * sizeof(u32))), span_count),
      buffer(span_count) {
  u32 salt = 0;
  for (const Numbers numbers : {Numbers(a), Numbers(b), Numbers(c), allocated, newed, global, pooled})
    number(numbers, ++salt);
  for (std::vector<u32>& row : rows) row.assign(100 + ++salt * 37 % 300, salt);
  for (Cell& cell : cells) cell = {++salt, 0, std::vector<u32>(salt % 5, salt)};
}

State::~State() {
  std::free(allocated.data());
  delete[] newed.data();
}

lm::event change(const lm::queue& queue, int kind, std::vector<u32>& to, const std::vector<u32>& from, u32 salt) {
  return change_any(queue, kind, to, from, salt);
}

lm::event change(const lm::queue& queue, int kind, Numbers to, Numbers from, u32 salt) {
  return change_any(queue, kind, to, from, salt);
}

void change_buffer(State& state, int kind, std::vector<u32>& other, u32 salt) {
  const lm::buffer<u32>& buffer = state.buffer;
  switch (kind) {
    case 0: lm::parallel_for(state.queue, span_count, [&](int i) { buffer[i] = buffer[i] * 5 + salt; }); break;
    case 1: lm::parallel_for(state.queue, vector_count, [&](int i) { other[i] += buffer[3 * i]; }); break;
    case 2: lm::parallel_for(state.second_queue, vector_count, [&](int i) { buffer[2 * i] ^= other[i]; }); break;
    case 3: lm::parallel_for(state.cpu, span_count, [&](int i) { buffer[i] += salt; }); break;
    case 4: change(state.queue, 1, Numbers(buffer.write()), other, salt); break;
    default: state.buffer = lm::buffer<u32>(state.newed);
  }
}

void change_nested(State& state, const lm::queue& queue, int kind, std::vector<u32>& other, u32 salt) {
  std::vector<std::vector<u32>>& rows = state.rows;
  std::vector<Cell>& cells = state.cells;
  const auto total = [](const std::vector<u32>& numbers) {
    return std::accumulate(numbers.begin(), numbers.end(), 0U);
  };
  switch (kind) {
    case 0:
      lm::parallel_for(queue, rows.size(), [&](int r) {
        for (u32& each : rows[r]) each = each * 3 + salt;
      });
      break;
    case 1: lm::parallel_for(queue, rows.size(), [&](int r) { other[r] += total(rows[r]); }); break;
    case 2: lm::parallel_for(queue, cells.size(), [&](int i) { cells[i].mass += total(cells[i].neighbours); }); break;
    case 3: lm::parallel_for(queue, cells.size(), [&](int i) { cells[i].tag += salt; }); break;
    case 4:
      lm::parallel_for(queue, cells.size(), [&](int i) {
        for (u32& each : cells[i].neighbours) each += rows[i % row_count][i % 100] + other[i];
      });
      break;
    case 5: lm::parallel_for(queue, 100, [&, &row = rows[salt % row_count]](int i) { row[i] += other[i]; }); break;
    default:
      const Numbers views[] = {other, state.newed};
      lm::parallel_for(queue, vector_count, [&](int i) { views[i % 2][i] += rows[i % row_count][7]; });
  }
}

u32 run_algorithm(const lm::queue& asked, int kind, std::vector<u32>& to, const std::vector<u32>& from) {
  const lm::queue& queue =
      asked.device().info().name == "Fake GPU" ? own_queue(asked, "cpu") : asked;  // it has no tiles
  switch (kind) {
    case 0: return lm::reduce(queue, from, 0U);
    case 1: return lm::inclusive_scan(queue, to, to), 0;
    case 2: return lm::sort(queue, to), 0;
    default: return lm::fill(queue, to, from[3]), 0;
  }
}

const foreign::Reader& checked_reader() {
  static const CheckedReader reader;
  return reader;
}

Helper::Helper(Numbers numbers)
    : thread_([this, numbers] {
        while (stage_.load(std::memory_order_acquire) != 1) std::this_thread::sleep_for(std::chrono::microseconds(20));
        sum_ = foreign::sum(numbers);
        foreign::add(numbers, 9);
        stage_.store(2, std::memory_order_release);
      }) {}

Program::Program(int seed, void (*run)(State&)) {
  testing::RegisterTest("HostProgram", ("seed_" + std::to_string(seed)).c_str(), nullptr, nullptr, __FILE__, __LINE__,
                        [=]() -> testing::Test* { return new SameAsOnHost(run); });
}
