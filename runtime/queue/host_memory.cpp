#include "queue/host_memory.hpp"

#include "support/arithmetic.hpp"
#include "support/failure.hpp"

#include <lambent/detail/buffer_runtime.hpp>

#include <sys/mman.h>

#include <cstdlib>
#include <cstring>

namespace lambent::detail {
namespace {

constexpr std::size_t smallest_mapping = std::size_t{1} << 20;

void* allocate_small(std::size_t bytes) {
  void* memory = std::aligned_alloc(buffer_alignment, round_up(bytes, buffer_alignment));
  return memory != nullptr ? std::memset(memory, 0, bytes) : nullptr;
}

void* map_large(std::size_t bytes, HostMemory::Density density) {
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) return nullptr;
  madvise(memory, bytes,
          density == HostMemory::dense ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);  // only advice: fewer faults and TLB misses
  return memory;
}

}  // namespace

HostMemory::HostMemory(std::size_t bytes, Density density)
    : data_(static_cast<std::byte*>(bytes < smallest_mapping ? allocate_small(bytes) : map_large(bytes, density))),
      size_(bytes) {
  if (data_ == nullptr) fail<out_of_memory>("the host has no room for a buffer of {} bytes; use a smaller one", bytes);
}

HostMemory::~HostMemory() {
  if (size_ < smallest_mapping) {
    std::free(data_);
  } else {
    munmap(data_, size_);
  }
}

}  // namespace lambent::detail
