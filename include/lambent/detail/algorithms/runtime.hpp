// What the algorithms ask of the runtime.
#pragma once

#include <lambent/buffer.hpp>
#include <lambent/detail/launch.hpp>
#include <lambent/detail/linkage.hpp>
#include <lambent/detail/needs_host_memory.hpp>
#include <lambent/queue.hpp>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <source_location>

namespace lambent::detail::algorithms {

enum class strategy {
  blocks,      // each item works through a long block alone: for processors, and right anywhere
  tiles,       // a group works on a tile through local memory: for any GPU
  warp_tiles,  // the same with sub-groups of 32, and a group may wait for earlier ones: for CUDA
};

struct machine {
  strategy best;
  bool is_gpu;
  std::int64_t units;  // threads, or a GPU's compute units
  std::size_t local_bytes;
  std::size_t vector_bytes = 0;  // where Lambent itself vectorises loops
};

LAMBENT_API machine machine_of(const queue& queue);
// Whether a sub-group has 32 items. It is not part of `machine`, as an OpenCL driver must build a kernel to tell.
LAMBENT_API bool has_warps(const queue& queue);

// Uninitialised, and the caller's alone until its last handle and the work that uses it are gone.
LAMBENT_API buffer_handle take_scratch(const queue& queue, std::size_t count, std::size_t element_size,
                                       std::source_location where);

template <class T>
buffer<T> temporary(const queue& queue, std::int64_t count, std::source_location where) {
  return buffer_access::adopt<buffer<T>>(take_scratch(queue, static_cast<std::size_t>(count), sizeof(T), where));
}

// Where a sequence's elements lie. A computed sequence has no bytes.
struct footprint {
  const void* buffer;  // null for host memory
  std::uintptr_t first;
  std::size_t bytes;
  std::size_t element_size;
};

struct operand {
  footprint place;
  bool is_read;
  bool is_written;
};

struct effort {
  std::int64_t elements;
  int operations;  // for each
  int passes;
  bool has_result = false;  // for which the caller waits
};

// Whether it may give work to `cpu`, as the default queue does.
LAMBENT_API bool chooses_device(const queue& asked);
// Where all of an algorithm's launches should run.
LAMBENT_API queue choose_queue(const queue& asked, const effort& needed, std::initializer_list<operand> operands,
                               std::source_location where);
// The same, measured on a launch of one item that would do all the work. It is not run. The queue must be one that
// chooses.
LAMBENT_API queue choose_queue(const queue& asked, const launch_request& as_one_item, std::int64_t elements);

// A queue on `cpu`, for the rest of an algorithm that cannot go on where it was asked to.
LAMBENT_API queue stand_in_for(const queue& asked, const needs_host_memory& reason);

// A GPU's kernels have no code for `cpu`, so if the user's function must run there, work(queue) starts again.
template <class Work>
auto run_anywhere(const queue& queue, const Work& work) {
#ifdef __cpp_exceptions
  try {
    return work(queue);
  } catch (const needs_host_memory& reason) {
    return work(stand_in_for(queue, reason));
  }
#else
  return work(queue);
#endif
}

enum class sharing { none, same_elements };

LAMBENT_API void check_overlap(const char* algorithm, const char* operands, const footprint& one,
                               const footprint& other, sharing allowed, std::source_location where);
LAMBENT_API void check_keys(const char* algorithm, std::size_t keys, std::size_t values, std::source_location where);
// Returns the number of its items.
LAMBENT_API std::int64_t check_shape(const extent* extents, std::size_t dimensions, std::source_location where);
LAMBENT_API void check_value_count(std::size_t values, std::size_t keys, std::source_location where);

}  // namespace lambent::detail::algorithms
