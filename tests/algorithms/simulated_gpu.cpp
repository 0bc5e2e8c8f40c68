// Runs the algorithms' GPU kernels on a machine without one. The tests are compiled as for the plugin but without it,
// and the definitions here replace the runtime's. Each item is a fiber, sub-groups have 32 lanes, and many groups are
// in flight, advancing in a random order. LAMBENT_SIMULATED_GPU=opencl chooses the kernels that OpenCL's GPUs run.
#include <lambent/lambent.hpp>

#include <boost/context/fiber.hpp>
#include <boost/context/pooled_fixedsize_stack.hpp>

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <list>
#include <random>
#include <string_view>

namespace lambent::detail {
namespace {

namespace context = boost::context;

constexpr int warp_size = 32;
constexpr std::size_t resident_groups = 40;  // more than one look-back covers

using GroupEntry = void (*)(const void* body, std::int64_t group, int item);

struct Meeting {
  int arrived = 0;
  int round = 0;
};

struct Warp {
  Meeting meeting;
  std::uint32_t words[2][warp_size] = {};  // for even and odd rounds
};

struct Item {
  context::fiber fiber;
  context::fiber scheduler;
  std::size_t locals = 0;
  const Meeting* awaited = nullptr;
  int awaited_round = 0;

  bool can_run() const { return fiber && (awaited == nullptr || awaited->round != awaited_round); }
};

struct Group {
  std::vector<Item> items;
  std::vector<Warp> warps;
  Meeting barrier;
  std::deque<std::vector<std::max_align_t>> locals;
  std::vector<std::max_align_t> dynamic;
  int unfinished = 0;
};

Group* group = nullptr;
int item_id = 0;
std::int64_t group_size = 0, group_count = 0;

void yield() {
  Item& item = group->items[item_id];
  item.scheduler = std::move(item.scheduler).resume();
}

void meet(Meeting& meeting, int count) {
  Item& item = group->items[item_id];
  item.awaited = &meeting;
  item.awaited_round = meeting.round;
  if (++meeting.arrived == count) meeting = {0, meeting.round + 1};
  yield();
}

// Every lane's word.
const std::uint32_t* exchange_in_warp(std::uint32_t word) {
  Warp& warp = group->warps[item_id / warp_size];
  std::uint32_t* words = warp.words[warp.meeting.round % 2];
  words[item_id % warp_size] = word;
  meet(warp.meeting, warp_size);
  return words;
}

// Filled with a pattern that no kernel should rely on.
void* allocate(std::vector<std::max_align_t>& memory, std::size_t bytes) {
  if (memory.empty()) {
    memory.resize(bytes / sizeof(std::max_align_t) + 1);
    std::fill_n(reinterpret_cast<unsigned char*>(memory.data()), bytes, 0xcd);
  }
  return memory.data();
}

void start(Group& fresh, std::int64_t number, const launch_request& request) {
  static context::pooled_fixedsize_stack stacks(32 << 10);
  fresh.items.resize(group_size);
  fresh.warps.resize(group_size / warp_size);
  fresh.unfinished = static_cast<int>(group_size);
  for (int id = 0; id < group_size; ++id) {
    fresh.items[id].fiber = {std::allocator_arg, stacks, [&, number, id](context::fiber&& scheduler) {
                               fresh.items[id].scheduler = std::move(scheduler);
                               reinterpret_cast<GroupEntry>(const_cast<kernel_descriptor*>(request.descriptor))(
                                   request.body, number, id);
                               --fresh.unfinished;
                               return std::move(fresh.items[id].scheduler);
                             }};
  }
}

// One warp runs on for a while, so that a missing barrier shows.
void advance(Group& chosen, std::minstd_rand& random) {
  group = &chosen;
  const int lanes = static_cast<int>(std::min<std::int64_t>(warp_size, group_size));
  const int first = static_cast<int>(random() % (group_size / lanes)) * lanes;
  for (bool moved = true; moved && random() % 64 != 0;) {
    moved = false;
    for (item_id = first; item_id < first + lanes; ++item_id) {
      Item& item = chosen.items[item_id];
      if (!item.can_run()) continue;
      item.fiber = std::move(item.fiber).resume();
      moved = true;
    }
  }
}

void run_groups(const launch_request& request) {
  static std::minstd_rand random;
  group_size = request.groups->extents[0].value;
  group_count = request.extents[0].value / group_size;
  std::list<Group> resident;
  for (std::int64_t next = 0; next < group_count || !resident.empty();) {
    while (next < group_count && resident.size() < resident_groups) start(resident.emplace_back(), next++, request);
    const auto chosen = std::next(resident.begin(), static_cast<std::ptrdiff_t>(random() % resident.size()));
    advance(*chosen, random);
    if (chosen->unfinished == 0) resident.erase(chosen);
  }
}

std::string_view simulated_kind() {
  const char* kind = std::getenv("LAMBENT_SIMULATED_GPU");
  return kind != nullptr ? kind : "cuda";
}

}  // namespace

event launch(const queue&, const launch_request& request) {
  std::int64_t index = 0;
  if (request.groups != nullptr) {
    run_groups(request);
  } else {
    request.run_row(request.body, &index, request.extents[0].value);
  }
  return {};
}

algorithms::machine algorithms::machine_of(const queue&) {
  return {simulated_kind().starts_with("opencl") ? strategy::tiles : strategy::warp_tiles, /*is_gpu=*/true, /*units=*/1,
          /*local_bytes=*/48 << 10};
}

bool algorithms::has_warps(const queue&) { return simulated_kind() != "opencl"; }

extern "C" {
// The entry, as the host compiler built it, stands in for the descriptor.
const kernel_descriptor* lambent_descriptor_of(void (*entry)()) noexcept {
  return reinterpret_cast<const kernel_descriptor*>(entry);
}

std::int64_t lambent_launch_value(value_kind kind, int) noexcept {
  return kind == value_kind::group_size ? group_size : group_count;
}

void lambent_pause(std::uint32_t) noexcept { yield(); }
void lambent_barrier() { meet(group->barrier, static_cast<int>(group_size)); }

void* lambent_local(std::size_t bytes, std::size_t) {
  const std::size_t number = group->items[item_id].locals++;
  if (number == group->locals.size()) group->locals.emplace_back();
  return allocate(group->locals[number], bytes);
}
void* lambent_local_elements(void*, std::size_t bytes, std::size_t) { return allocate(group->dynamic, bytes); }
void* lambent_exchange(std::size_t bytes) { return allocate(group->dynamic, bytes * group_size); }

int lambent_sub_group_size() noexcept { return warp_size; }
void lambent_sub_group_barrier(std::uint32_t) noexcept { exchange_in_warp(0); }
std::uint32_t lambent_shuffle(std::uint32_t word, int from, std::uint32_t) noexcept {
  return exchange_in_warp(word)[from % warp_size];
}
std::uint32_t lambent_match_byte(std::uint32_t word, std::uint32_t) noexcept {
  const std::uint32_t* bytes = exchange_in_warp(word & 255);
  std::uint32_t mask = 0;
  for (int lane = 0; lane < warp_size; ++lane) mask |= std::uint32_t{bytes[lane] == (word & 255)} << lane;
  return mask;
}
std::uint32_t lambent_ballot(int predicate, std::uint32_t) noexcept {
  const std::uint32_t* votes = exchange_in_warp(predicate != 0 ? 1 : 0);
  std::uint32_t mask = 0;
  for (int lane = 0; lane < warp_size; ++lane) mask |= votes[lane] << lane;
  return mask;
}
}

}  // namespace lambent::detail
