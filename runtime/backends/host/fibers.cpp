#include "backends/host/fibers.hpp"

#include "support/arithmetic.hpp"
#include "support/failure.hpp"

#include <lambent/detail/builtins.hpp>
#include <lambent/item.hpp>

#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>

#include <algorithm>
#include <cstdlib>
#include <exception>
#include <map>
#include <stdexcept>

namespace lambent::detail {
namespace {

namespace context = boost::context;

// Twice the most private memory that a kernel may have. Only the pages that an item touches cost anything.
constexpr std::size_t stack_bytes = std::size_t{1} << 20;

using LocalMemory = std::unique_ptr<void, decltype([](void* memory) { std::free(memory); })>;

LocalMemory allocate_local(std::size_t bytes) {
  LocalMemory memory(std::aligned_alloc(local_alignment, round_up(bytes + 1, local_alignment)));
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

// Item k of every group runs on the same fiber, so stacks are made once for a launch.
class Group {
 public:
  Group(const GroupLayout& layout, host_item_function run_item, const void* body, std::array<std::int64_t, 3>& index)
      : layout_(layout),
        run_item_(run_item),
        body_(body),
        index_(index),
        items_(layout_.size.items),
        outer_(std::exchange(current_, this)) {
    for (std::size_t dimension = 0; dimension < layout_.size.dimensions; ++dimension) {
      place_.group_count[dimension] = layout_.count.sizes[dimension];
      place_.local_size[dimension] = static_cast<int>(layout_.size.sizes[dimension]);
    }
    for (Item& item : items_) {
      item.fiber =
          context::fiber(std::allocator_arg, context::protected_fixedsize_stack(stack_bytes),
                         [this, &item](context::fiber&& scheduler) { return serve(item, std::move(scheduler)); });
    }
  }
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;
  ~Group() {
    items_.clear();  // unwinds those that wait at a barrier
    current_ = outer_;
  }

  static Group& current() {
    if (current_ == nullptr) fail<usage_error>("local memory exists only in a kernel over an nd_range; use it there");
    return *current_;
  }

  void run(std::int64_t group) {
    std::ranges::copy(layout_.count.unravel(group), place_.group_id);
    objects_.clear();
    arrays_.clear();
    do {
      for (std::size_t position = 0; position < items_.size(); ++position) resume(position);
    } while (items_[0].waits);
  }

  int item_number() const { return static_cast<int>(running_ - items_.data()); }

  void barrier() {
    Item& item = *running_;
    item.waits = true;
    item.scheduler = std::move(item.scheduler).resume();
  }

  // An item's k-th call gets the group's k-th object.
  void* local(std::size_t bytes) {
    const std::size_t call = running_->locals++;
    if (call == objects_.size()) objects_.push_back(allocate_local(bytes));
    return objects_[call].get();
  }

  // Group operations share one array for each size of value.
  void* array(const void* identity, std::size_t bytes) {
    LocalMemory& memory = arrays_[{identity, bytes}];
    if (memory == nullptr) memory = allocate_local(bytes);
    return memory.get();
  }
  void* exchange(std::size_t bytes) { return array(nullptr, bytes * items_.size()); }

 private:
  struct Item {
    context::fiber scheduler;
    context::fiber fiber;
    std::size_t locals = 0;
    bool waits = false;
  };

  context::fiber serve(Item& item, context::fiber&& scheduler) {
    item.scheduler = std::move(scheduler);
    for (;;) {
      item.locals = 0;
      try {
        run_item_(body_, place_);
      } catch (const context::detail::forced_unwind&) {
        throw;
      } catch (...) {
        thrown_ = std::current_exception();
      }
      item.waits = false;
      item.scheduler = std::move(item.scheduler).resume();
    }
  }

  void resume(std::size_t position) {
    std::ranges::copy(layout_.size.unravel(static_cast<std::int64_t>(position)), place_.local_id);
    for (std::size_t dimension = 0; dimension < layout_.size.dimensions; ++dimension) {
      index_[dimension] = place_.group_id[dimension] * place_.local_size[dimension] + place_.local_id[dimension];
    }
    running_ = &items_[position];
    running_->fiber = std::move(running_->fiber).resume();
    if (thrown_) std::rethrow_exception(thrown_);
    if (running_->waits != items_[0].waits) {
      throw std::logic_error("only part of its group reached a barrier or a group operation; every item must, or none");
    }
  }

  static inline constinit thread_local Group* current_ = nullptr;

  const GroupLayout& layout_;
  host_item_function run_item_;
  const void* body_;
  std::array<std::int64_t, 3>& index_;
  item_place place_{};
  std::vector<LocalMemory> objects_;
  std::map<std::pair<const void*, std::size_t>, LocalMemory> arrays_;
  std::vector<Item> items_;
  Item* running_ = nullptr;
  std::exception_ptr thrown_;
  Group* outer_;
};

}  // namespace

void run_groups_on_fibers(const GroupLayout& layout, host_item_function run_item, const void* body,
                          std::array<std::int64_t, 3>& index) {
  Group runner(layout, run_item, body, index);
  for (std::int64_t group = 0; group < layout.count.items; ++group) runner.run(group);
}

extern "C" {
int lambent_item_number() { return Group::current().item_number(); }
void lambent_barrier() { Group::current().barrier(); }
void* lambent_local(std::size_t bytes, std::size_t) { return Group::current().local(bytes); }
void* lambent_local_elements(void* identity, std::size_t bytes, std::size_t) {
  return Group::current().array(identity, bytes);
}
void* lambent_exchange(std::size_t bytes) { return Group::current().exchange(bytes); }

int lambent_sub_group_size() noexcept { return 1; }
void lambent_sub_group_barrier(std::uint32_t) noexcept {}
std::uint32_t lambent_shuffle(std::uint32_t word, int, std::uint32_t) noexcept { return word; }
std::uint32_t lambent_ballot(int predicate, std::uint32_t) noexcept { return predicate != 0 ? 1 : 0; }
}

}  // namespace lambent::detail
