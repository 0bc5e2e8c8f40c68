// Runs a kernel's combining code on the CPU's threads: see detail/updates.hpp. A chunk's variables start afresh, and
// the chunks' totals are folded in order, so a result does not depend on which thread ran what.
#pragma once

#include "backends/backend.hpp"
#include "backends/cpu/chunks.hpp"
#include "backends/cpu/private_table.hpp"
#include "backends/cpu/workers.hpp"

namespace lambent::detail {

class CombiningRun {
 public:
  CombiningRun(const KernelCall& call, cpu_function function, std::int64_t chunks, int threads);

  // Where it has nothing to combine, a thread may find that `run_with_atomics` is faster.
  void run_chunk(int thread, std::int64_t chunk, const Box& box, const cpu_group& group,
                 const std::function<void()>& run_with_atomics);
  void apply(Workers& workers);

 private:
  // Of a thread's last chunk in each way; 0 before the first.
  struct Times {
    double combined = 0;
    double with_atomics = 0;
  };

  void combine_chunk(std::span<std::unique_ptr<PrivateTable>> tables, std::int64_t chunk, const Box& box,
                     const cpu_group& group);
  std::span<std::unique_ptr<PrivateTable>> tables_of(int thread);
  void apply_table(std::size_t table, Workers& workers);

  const KernelCall& call_;
  const combining_plan& plan_;
  cpu_function function_;
  std::int64_t chunks_;
  std::size_t threads_;
  std::int64_t lane_count_;
  ScratchVector<std::uint64_t> totals_;                  // the bits of each chunk's, for each variable
  ScratchVector<std::unique_ptr<PrivateTable>> tables_;  // each thread's
  ScratchVector<Times> times_;
};

}  // namespace lambent::detail
