#include "residency/private_memory.hpp"

#include "residency/new_array.hpp"

#include <link.h>
#include <pthread.h>

#include <cinttypes>
#include <cstdio>
#include <fstream>
#include <span>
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

std::vector<HostRange> find_globals() {
  std::vector<HostRange> segments;
  const auto add_module = [](dl_phdr_info* module, std::size_t, void* list) {
    for (const ElfW(Phdr) & segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
      const std::uintptr_t first = segment.p_type == PT_TLS ? reinterpret_cast<std::uintptr_t>(module->dlpi_tls_data)
                                                            : module->dlpi_addr + segment.p_vaddr;
      if (segment.p_type == PT_LOAD || segment.p_type == PT_TLS)
        static_cast<std::vector<HostRange>*>(list)->push_back({first, first + segment.p_memsz});
    }
    return 0;
  };
  dl_iterate_phdr(add_module, &segments);
  return segments;
}

std::vector<HostRange> find_private_mappings() {
  std::vector<HostRange> mappings;
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    HostRange mapping;
    char sharing = 's';
    std::sscanf(line.c_str(), "%" SCNxPTR "-%" SCNxPTR " %*3c%c", &mapping.begin, &mapping.end, &sharing);
    if (sharing != 'p') continue;
    if (!mappings.empty() && mappings.back().end == mapping.begin) {
      mappings.back().end = mapping.end;
    } else {
      mappings.push_back(mapping);
    }
  }
  return mappings;
}

}  // namespace

bool may_be_on_stack(HostRange range) {
  static constinit thread_local HostRange stack;
  if (stack.empty()) stack = find_own_stack();
  // Without a limit, the room that the stack may grow into overlaps the heap's.
  const HostRange frame = range_at(__builtin_frame_address(0), 1);
  return !stack.contains(frame) || range.overlaps({frame.begin, stack.end});
}

std::optional<std::uintptr_t> PrivateMemory::find_mapping(HostRange range) {
  if (may_be_on_stack(range)) return std::nullopt;
  if (const NewArray* array = NewArray::around(range)) return array->range.begin;
  if (range.size() <= small_object_bytes) {
    if (globals_.empty()) globals_ = find_globals();
    if (std::ranges::any_of(globals_, [&](HostRange segment) { return segment.overlaps(range); })) return std::nullopt;
  }
  if (mappings_.empty()) mappings_ = find_private_mappings();
  const auto next = std::ranges::upper_bound(mappings_, range.begin, {}, &HostRange::end);
  return next != mappings_.end() && next->contains(range) ? std::optional(next->begin) : std::nullopt;
}

}  // namespace lambent::detail
