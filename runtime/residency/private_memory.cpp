#include "residency/private_memory.hpp"

#include <lambent/detail/residency.hpp>

#include <pthread.h>

#include <cinttypes>
#include <cstdio>
#include <fstream>
#include <string>

namespace lambent::detail {
namespace {

HostRange find_own_stack() {
  pthread_attr_t attributes;
  void* first = nullptr;
  std::size_t bytes = 0;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {};
  pthread_attr_getstack(&attributes, &first, &bytes);
  pthread_attr_destroy(&attributes);
  return range_at(first, bytes);
}

}  // namespace

bool may_be_on_stack(HostRange range) {
  static constinit thread_local HostRange stack;
  if (stack.empty()) stack = find_own_stack();
  // Without a limit, the room that the stack may grow into overlaps the heap's.
  const HostRange frame = range_at(__builtin_frame_address(0), 1);
  return !stack.contains(frame) || range.overlaps({frame.begin, stack.end});
}

std::optional<std::uintptr_t> find_private_mapping(HostRange range) {
  if (range.size() <= small_object_bytes || may_be_on_stack(range)) return std::nullopt;
  std::ifstream maps("/proc/self/maps");
  HostRange joined;  // private mappings that follow each other
  for (std::string line; joined.end < range.end && std::getline(maps, line);) {
    HostRange mapping;
    char sharing = 's';
    std::sscanf(line.c_str(), "%" SCNxPTR "-%" SCNxPTR " %*3c%c", &mapping.begin, &mapping.end, &sharing);
    joined = {sharing != 'p' ? mapping.end : mapping.begin == joined.end ? joined.begin : mapping.begin, mapping.end};
  }
  return joined.contains(range) ? std::optional(joined.begin) : std::nullopt;
}

}  // namespace lambent::detail
