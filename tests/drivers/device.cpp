#include "device.hpp"

#include <link.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <span>

namespace fake {
namespace {

using lambent::detail::kernel_descriptor;
using lambent::detail::kernel_variant;

struct Device {
  std::mutex mutex;
  Settings settings;
  State state;
  std::map<const void*, std::pair<const char*, std::shared_ptr<Object>>> objects;
  std::vector<std::shared_ptr<Stream>> streams;  // also those that were destroyed with work to do
  std::size_t used_bytes = 0;
};

Device& device() {
  static Device& only = *new Device;
  return only;
}

// The places in the data of the program and its libraries that hold `address`.
std::vector<const std::byte*> find_references(const void* address) {
  std::pair<const void*, std::vector<const std::byte*>> search{address, {}};
  const auto visit = [](dl_phdr_info* library, std::size_t, void* data) {
    auto& [wanted, found] = *static_cast<decltype(search)*>(data);
    for (const ElfW(Phdr) & segment : std::span(library->dlpi_phdr, library->dlpi_phnum)) {
      if (segment.p_type != PT_GNU_RELRO) continue;
      const auto* words = reinterpret_cast<const void* const*>((library->dlpi_addr + segment.p_vaddr + 7) / 8 * 8);
      for (const void* const& word : std::span(words, segment.p_filesz / 8)) {
        if (word == wanted) found.push_back(reinterpret_cast<const std::byte*>(&word));
      }
    }
    return 0;
  };
  dl_iterate_phdr(visit, &search);
  return search.second;
}

// The object that has `address` at `offset`, if any.
template <class Owner>
const Owner* find_owner(const void* address, std::size_t offset, auto&& is_one) {
  for (const std::byte* place : find_references(address)) {
    if (const auto* owner = reinterpret_cast<const Owner*>(place - offset); is_one(*owner)) return owner;
  }
  return nullptr;
}

bool is_descriptor(const kernel_descriptor& candidate) {
  return candidate.version == lambent::detail::descriptor_version && candidate.dimensions != 0;
}

// A descriptor points only to the first of its variants.
const kernel_descriptor* find_descriptor(const kernel_variant* variant) {
  constexpr std::size_t most_variants = 8;
  for (std::size_t number = 0; number < most_variants; ++number) {
    const auto has_it = [&](const kernel_descriptor& each) {
      return is_descriptor(each) && each.variants.count > number;
    };
    const auto* first = reinterpret_cast<const std::byte*>(variant) - number * sizeof *variant;
    if (const auto* found = find_owner<kernel_descriptor>(first, offsetof(kernel_descriptor, variants), has_it))
      return found;
  }
  return nullptr;
}

// The runtime's own kernel has no CPU code.
void xor_words(const std::uint64_t* slots, const std::int64_t*, const std::int64_t*,
               const lambent::detail::cpu_group*) {
  auto* to = reinterpret_cast<std::uint64_t*>(slots[0]);
  const auto* from = reinterpret_cast<const std::uint64_t*>(slots[1]);
  const std::uint64_t head = slots[2], tail = slots[3], clears = slots[4], last = slots[5];
  for (std::uint64_t at = 0; at <= last; ++at) {
    const std::uint64_t mask = (at == 0 ? head : UINT64_MAX) & (at == last ? tail : UINT64_MAX);
    to[at] = (to[at] & ~(clears & mask)) ^ (from[at] & mask);
  }
}

// Only code for CUDA reads the counter itself.
void add_pass_counter(const kernel_descriptor& descriptor, std::span<std::uint64_t> values) {
  using lambent::detail::value_kind;
  const auto find = [&](value_kind kind) {
    const auto* path = std::ranges::find(descriptor.values, kind, &lambent::detail::value_path::kind);
    return path != descriptor.values.end() ? &values[path - descriptor.values.begin()] : nullptr;
  };
  const std::uint64_t* counter = find(value_kind::pass_counter);
  if (counter != nullptr && *counter != 0) *find(value_kind::pass) += *reinterpret_cast<const std::uint64_t*>(*counter);
}

}  // namespace

Settings& settings() { return device().settings; }
State state() {
  const std::lock_guard lock(device().mutex);
  return device().state;
}

void require(bool holds, const char* rule, std::source_location where) {
  if (holds) return;
  std::fprintf(stderr, "the driver was misused, in %s: %s\n", where.function_name(), rule);
  std::abort();
}

static bool is_failing(long call) {
  const long first = settings().failing_call;
  return call == first || (settings().keeps_failing && call > first);
}

Call::Call(const char* function) : lock_(device().mutex), fails_(is_failing(device().state.calls++)) {
  if (fails_) device().state.failed_function = function;
}

bool Call::has_any_failed() { return !device().state.failed_function.empty(); }

void* add_object(const char* kind, std::shared_ptr<Object> object, void* handle) {
  if (handle == nullptr) handle = object.get();
  ++device().state.live_objects[kind];
  device().objects[handle] = {kind, std::move(object)};
  return handle;
}

std::shared_ptr<Object> find_object(const void* handle) {
  const auto found = device().objects.find(handle);
  return found != device().objects.end() ? found->second.second : nullptr;
}

void remove_object(const void* handle) {
  const auto node = device().objects.extract(handle);
  require(!node.empty(), "a handle is released once");
  --device().state.live_objects[node.mapped().first];
}

std::shared_ptr<Memory> Memory::allocate(std::size_t bytes, bool is_on_host) {
  require(bytes != 0, "memory is not empty");
  if (!is_on_host && device().used_bytes + bytes > settings().memory_bytes) return nullptr;
  auto memory = std::make_shared<Memory>();
  memory->bytes = new (std::align_val_t{256}) std::byte[bytes];
  memory->size = bytes;
  memory->is_on_host = is_on_host;
  if (is_on_host) return memory;
  std::memset(memory->bytes, 0xa5, bytes);
  device().used_bytes += bytes;
  return memory;
}

Memory::~Memory() {
  ::operator delete[](bytes, std::align_val_t{256});
  if (!is_on_host) device().used_bytes -= size;
}

bool has_room_to_launch() { return device().used_bytes + settings().bytes_for_a_launch <= settings().memory_bytes; }

void Stream::run_until(std::size_t position) {
  while (done < position) {
    pending.front()();
    pending.pop_front();
    ++done;
  }
}

std::shared_ptr<Stream> open_stream() {
  std::erase_if(device().streams,
                [](const auto& stream) { return stream.use_count() == 1 && stream->pending.empty(); });
  return device().streams.emplace_back(std::make_shared<Stream>());
}

void run_all_streams() {
  for (const std::shared_ptr<Stream>& stream : device().streams) stream->run_until(stream->end());
}

bool Event::query() const {
  stream->run_until(std::min(stream->done + 1, position));
  return stream->done >= position;
}

std::shared_ptr<Code> Code::find(const char* text, std::size_t text_offset) {
  for (const std::byte* text_place : find_references(text)) {
    auto found = std::make_shared<Code>();
    found->variant = reinterpret_cast<const kernel_variant*>(text_place - text_offset);
    found->descriptor = find_descriptor(found->variant);
    if (found->descriptor == nullptr) continue;
    // A probe has no CPU code, and the runtime can do without one that does not build.
    const bool is_probe = found->descriptor->first_variant_for(0).cpu[0] == nullptr &&
                          found->descriptor->objects.count != 0 && found->descriptor->groups == nullptr;
    return is_probe ? nullptr : found;
  }
  return nullptr;
}

// Combining groups and tiles have no CPU code either, so their items run as those of the kernel that they stand for.
Command Code::launch_plainly(const std::vector<std::uint64_t>& slots, Triple begin, Triple end) const {
  const auto values = slots.begin() + array_count();
  std::vector<std::uint64_t> own(slots.begin(), slots.begin() + descriptor->arrays.count);
  own.insert(own.end(), values, values + descriptor->values.count);
  if (descriptor->has_record()) own.push_back(slots.back());
  for (Triple* each : {&begin, &end})
    std::shift_left(each->begin(), each->end(), item_dimensions() - descriptor->dimensions);
  Code plain;
  plain.descriptor = descriptor;
  plain.variant = &descriptor->first_variant_for(0);
  return plain.launch(std::move(own), begin, end, {1, 1, 1}, 0);
}

// The part of the grid that has its first group runs all the items.
Command Code::launch_tiled(const std::vector<std::uint64_t>& slots, Triple first_group) const {
  using namespace lambent::detail;
  if (first_group != Triple{}) return [] {};
  const auto* added = reinterpret_cast<const std::int64_t*>(&slots[array_count() + descriptor->values.count]);
  Triple begin{}, end{1, 1, 1};
  if (variant->tile_plan->row_length >= 0) {
    begin[0] = added[tile_first_row] * added[tile_row_length] + added[tile_first_column];
    end[0] = added[tile_last_row] * added[tile_row_length] + added[tile_last_column] + 1;
  } else {
    begin[item_dimensions() - 1] = added[tile_first];
    std::reverse_copy(added + tile_ends, added + tile_ends + item_dimensions(), end.begin());
  }
  return launch_plainly(slots, begin, end);
}

Command Code::launch_combined(const std::vector<std::uint64_t>& slots) const {
  using namespace lambent::detail;
  const auto added = slots.begin() + array_count() + descriptor->values.count;
  require(added[combining_group_count] * added[combining_block_items] >= added[combining_items],
          "the groups cover the items");

  const std::uint32_t slowest = item_dimensions() - 1;
  Triple begin{}, end{std::int64_t(added[combining_last_extent]), std::int64_t(added[combining_middle_extent]), 1};
  begin[slowest] = added[combining_first_row];
  end[slowest] = begin[slowest] + added[combining_items] / (slowest == 0 ? 1 : end[0] * end[1]);
  return launch_plainly(slots, begin, end);
}

Command Code::launch(std::vector<std::uint64_t> slots, Triple begin, Triple end, Triple group,
                     std::size_t local_bytes) const {
  if (variant->shape == lambent::detail::variant_shape::combining_groups) return launch_combined(slots);
  if (variant->shape == lambent::detail::variant_shape::tiles) return launch_tiled(slots, begin);
  for (Triple* each : {&begin, &end, &group}) std::reverse(each->begin(), each->begin() + item_dimensions());
  const auto function =
      std::strcmp(descriptor->name, "lambent_xor") == 0 ? xor_words : variant->cpu[lambent::detail::isa_baseline];
  require(function != nullptr, "the fake device needs the kernel's CPU code");
  std::size_t workspace_bytes = variant->tiles.workspace_bytes;
  if (descriptor->groups != nullptr) {
    const std::size_t room_for_items = group[0] * group[1] * group[2] + lambent::detail::local_alignment;
    workspace_bytes = descriptor->groups->local_bytes + local_bytes + lambent::detail::local_alignment +
                      room_for_items * (variant->item_bytes + descriptor->groups->exchange_bytes);
  }
  return [=, descriptor = descriptor, first_slots = std::move(slots)] {
    std::vector<std::uint64_t> slots = first_slots;
    add_pass_counter(*descriptor, std::span(slots).subspan(descriptor->arrays.count));
    const std::shared_ptr<Memory> workspace = Memory::allocate(workspace_bytes + 1, /*is_on_host=*/true);
    const lambent::detail::cpu_group layout{{group[0], group[1], group[2]}, workspace->bytes, 0};
    function(slots.data(), begin.data(), end.data(), &layout);
  };
}

}  // namespace fake
