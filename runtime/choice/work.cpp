#include "choice/work.hpp"

#include "addresses/footprint.hpp"
#include "binding/collapse.hpp"

#include <cmath>

namespace lambent::detail {
namespace {

// All are fitted to benchmarks/residency/choice.cpp, on the H200 of docs/performance.md.
constexpr double cpu_start_seconds = 0.2e-6, cpu_wake_seconds = 5e-6;
constexpr double cpu_operations_per_second = 2.5e9;  // in each lane of each thread
constexpr double cpu_cache_bytes = 1 << 20, cpu_cache_bytes_per_second = 40e9,
                 cpu_bytes_per_second = 10e9;  // a thread's
constexpr double cpu_most_bytes_per_second = 200e9;

constexpr double gpu_start_seconds = 4e-6, gpu_wait_seconds = 6e-6;
constexpr double gpu_lanes = 128, gpu_bytes_per_second = 20e9;  // a compute unit's
constexpr double gpu_cycles_per_operation = 4;                  // of one item, whose operations wait for each other
constexpr double gpu_usual_mhz = 1500;

constexpr double link_start_seconds = 8e-6, link_bytes_per_second = 20e9;

// A smaller array takes less time to copy than to measure.
constexpr std::size_t bytes_worth_measuring = std::size_t{64} << 10;

double bytes_of(const Work& work) {
  double bytes = 0;
  for (const Operand& operand : work.operands) bytes += operand.bytes * (operand.is_read && operand.is_written ? 2 : 1);
  return bytes;
}

}  // namespace

Work work_of(const KernelCall& call, const Arguments& arguments) {
  const kernel_descriptor& descriptor = *call.request.descriptor;
  const ItemBox items = ItemBox::of(call.extents, call.items());
  const Offsets bounds = run_footprint(descriptor.work, call.values, items, call.scratch).back();
  // A product of many long loops' lengths overflows.
  const double operations = bounds.low < 0 ? 1e15 : (double(bounds.low) + double(bounds.high)) / 2;
  Work work{&descriptor, double(call.extents.items), operations,
            1,           descriptor.has_record(),    call.scratch.vector<Operand>(arguments.arrays.size())};
  if (arguments.variant->collapses()) {
    work.items = double(collapsed_extents(*descriptor.collapse, call.values, call.extents).items);
    work.operations *= double(call.extents.items) / work.items;
  }

  Operand* outer = nullptr;
  for (const BoundArray& array : arguments.arrays) {
    if (!array.used()) continue;
    const HostRange part = array.range.size() > bytes_worth_measuring
                               ? touched_part(*array.path, array.first, array.range, call.values, items)
                               : array.range;
    if (part.empty()) continue;
    Operand& operand = work.operands.emplace_back(
        Operand{array.range, double(part.size()), (array.access & access_read) != 0, array.written()});
    const auto holds_containers = [&](const nested_path& path) {
      return path.parent == array.path - descriptor.arrays.begin();
    };
    if (outer == nullptr && std::ranges::any_of(descriptor.nested, holds_containers)) outer = &operand;
  }
  for (const NestedArray& array : arguments.nested) {
    if (outer == nullptr) break;
    outer->bytes += double(array.range.size());
    outer->is_written |= (array.path->access & access_write) != 0;
  }
  return work;
}

double seconds_on_cpu(const Work& work, const device_info& cpu) {
  const double widest = cpu.language_version == "avx512" ? 16 : cpu.language_version == "avx2" ? 8 : 4;
  const double bytes = bytes_of(work) * work.passes;
  const auto on = [&](double threads) {
    const double lanes = std::clamp(work.items / threads, 1.0, widest);
    const double bytes_per_second = bytes_of(work) <= threads * cpu_cache_bytes
                                        ? threads * cpu_cache_bytes_per_second
                                        : std::min(threads * cpu_bytes_per_second, cpu_most_bytes_per_second);
    return std::max(work.items * work.operations / (threads * lanes * cpu_operations_per_second),
                    bytes / bytes_per_second);
  };
  return work.passes * cpu_start_seconds +
         std::min(on(1), work.passes * cpu_wake_seconds + on(std::min<double>(cpu.compute_units, work.items)));
}

double seconds_on_gpu(const Work& work, const device_info& gpu) {
  const double units = std::max(gpu.compute_units, 1),
               cycles = 1e6 * (gpu.clock_mhz != 0 ? gpu.clock_mhz : gpu_usual_mhz);
  return work.passes * gpu_start_seconds + (work.is_awaited ? gpu_wait_seconds + link_start_seconds : 0) +
         std::max({work.items * work.operations / (units * gpu_lanes * cycles),
                   work.operations * gpu_cycles_per_operation / cycles,
                   bytes_of(work) * work.passes / (units * gpu_bytes_per_second)});
}

double seconds_to_copy(double bytes) { return bytes > 0 ? link_start_seconds + bytes / link_bytes_per_second : 0; }

}  // namespace lambent::detail
