// mpi::parallel_for: each rank runs the items of its own rows, those in the middle while the halos are on their way.
#include "backends/code_cache.hpp"
#include "binding/request.hpp"
#include "cluster/halo_exchange.hpp"
#include "cluster/row_checks.hpp"
#include "launch/run.hpp"
#include "queue/handles.hpp"
#include "support/failure.hpp"

#include <list>

namespace lambent::detail {
namespace {

// Fewer hide little of an exchange, so they do not repay an extra launch, or an extra pause of a GPU that ranks share.
constexpr std::int64_t many_items = 1 << 22;

class DistributedLaunch {
 public:
  DistributedLaunch(World& world, const launch_request& request)
      : world_(world), queue_(access::state(world.queue())), request_(request) {}

  event run() {
    bool may_fail = true;
    outcome_.attempt([&] {
      bind();
      may_fail = may_fail_as_it_runs();
    });
    const auto [stale, needed, any_may_fail] =
        world_.agree(signature_, outcome_, {have_stale_halos_, need_halos_, may_fail ? 1U : 0U});
    std::int64_t border = 0;
    for (std::size_t index = 0; index < arrays_.size(); ++index) {
      const auto& [array, name] = arrays_[index];
      if ((stale & needed & flag_of(index)) == 0 || array->sends.empty()) continue;
      exchanges_.emplace_back(*array, name, queue_);
      border = std::max(border, array->halo);
    }
    exchanges_.empty() ? run_rows(own_) : run_with_exchange(border);
    if (any_may_fail != 0) world_.agree(signature_, outcome_);
    // Only a lack of host memory gets here. The other ranks' rows are right, and they hear of it as of any exception.
    if (outcome_.failure != nullptr) std::rethrow_exception(outcome_.failure);
    for (HaloExchange& exchange : exchanges_) exchange.confirm();
    return access::make_event(queue_.mark(),
                              queue_.timed ? std::make_shared<TotalTiming>(std::move(timings_)) : nullptr);
  }

 private:
  // Beyond 64 arrays, some are exchanged needlessly.
  static std::uint64_t flag_of(std::size_t index) { return std::uint64_t{1} << index % 64; }

  void bind() {
    extents_ = check_range(request_);
    check_descriptor(request_.descriptor, queue_.device, queue_.device_named);
    for (const std::int64_t size : extents_.used()) signature_.add(size);
    if (extents_.items == 0) return;
    own_ = rows_of_rank(extents_.sizes[0], world_.rank, world_.size);
    queue_.await_host_side();
    if (request_.descriptor == nullptr) return add_every_array();

    signature_.add(request_.descriptor->line);
    const Arguments& arguments =
        arguments_.emplace(request_, extents_, nullptr, queue_.device, scratch_, BindingOptions{.slice = own_});
    arguments.fill_in(call_);
    for (const BoundArray& array : arguments.arrays) {
      if (array.buffer != nullptr && array.buffer->distribution != nullptr) {
        if (array.used()) add_distributed(array, *array.buffer->distribution);
      } else if (array.written()) {
        refuse_to_write(array.path->name);
      }
    }
    arguments.for_each_written_host_part([](HostRange, const char* name) { refuse_to_write(name); });
    for (const nested_path& path : request_.descriptor->nested) {
      if (arguments.lacks_nested && (path.access & access_write) != 0) refuse_to_write(path.name);
    }
  }

  // An agreement takes as long as a small step on a processor, so the ranks skip the one that could tell them nothing.
  bool may_fail_as_it_runs() const {
    if (queue_.device.backend != backend::cpu || !arguments_ || request_.descriptor->has_record()) return true;
    CodeCache::find_or_load(*request_.descriptor, *call_.variant, queue_.device);
    return std::ranges::any_of(arguments_->arrays, [](const BoundArray& array) {
      if (array.buffer == nullptr) return false;
      const std::lock_guard lock(array.buffer->mutex);
      return !array.buffer->is_free_on_host();
    });
  }

  [[noreturn]] static void refuse_to_write(const char* name) {
    fail<usage_error>(
        "the kernel writes {}, of which each rank has its own; make it an mpi::array, use mpi::reduce, or launch on "
        "world.queue() for work that is one rank's alone",
        name);
  }

  void add_distributed(const BoundArray& array, Distribution& distribution) {
    const char* name = array.path->name;
    if (distribution.world.get() != &world_) fail<usage_error>("{} belongs to another mpi::world", name);
    if (distribution.extents.sizes[0] != extents_.sizes[0]) {
      fail<usage_error>(
          "{} has {} rows, and the range {}; they must agree, since an item runs on the rank that has its row", name,
          distribution.extents.sizes[0], extents_.sizes[0]);
    }
    std::optional<bool> needs_halos = distribution.halo_needs.find(call_, array);
    if (!needs_halos) {
      check_rows_reached(call_, array, distribution);
      needs_halos = may_read_halos(call_, array, distribution);
      distribution.halo_needs.add(call_, array, *needs_halos);
    }
    add_array(distribution, name, *needs_halos);
  }

  // Without the plugin, nothing is known of the body.
  void add_every_array() {
    for (const std::weak_ptr<Distribution>& listed : world_.arrays) {
      if (const std::shared_ptr<Distribution> array = listed.lock()) add_array(*array, "an mpi::array", true);
    }
  }

  void add_array(Distribution& array, const char* name, bool needs_halos) {
    const std::size_t index = std::ranges::find(arrays_, &array, &NamedArray::first) - arrays_.begin();
    if (index == arrays_.size()) arrays_.emplace_back(&array, name);
    signature_.add(array.number);
    if (array.halos_are_stale()) have_stale_halos_ |= flag_of(index);
    if (needs_halos) need_halos_ |= flag_of(index);
  }

  void run_with_exchange(std::int64_t border) {
    std::unique_ptr<Interface> context_for_mpi;
    if (queue_.accelerator != nullptr) outcome_.attempt([&] { context_for_mpi = queue_.accelerator->make_current(); });
    for (HaloExchange& exchange : exchanges_) outcome_.attempt([&] { exchange.collect(); });
    const auto start_messages = [&] {
      for (const HaloExchange& exchange : exchanges_) outcome_.attempt([&] { exchange.wait_until_collected(); });
      if (outcome_.failure != nullptr) ignoring_errors([&] { queue_.finish(); });
      for (HaloExchange& exchange : exchanges_) exchange.start_messages();
    };

    ItemSlice middle{own_.begin + border, own_.end - border};
    if (middle.empty() || !arguments_) middle = {own_.begin, own_.begin};
    if (extents_.items_in(middle) < many_items) {
      start_messages();
      run_rows(middle);
    } else if (returns_early(queue_, *request_.descriptor, *arguments_)) {
      run_rows(middle);
      start_messages();
    } else {
      // A large message starts to move only once MPI has been called again, after the other side is ready.
      start_messages();
      const std::int64_t early = middle.begin + middle.size() / 8;
      run_rows({middle.begin, early});
      world_.link().advance_messages();
      run_rows({early, middle.end});
    }
    world_.link().finish_messages();
    for (HaloExchange& exchange : exchanges_) outcome_.attempt([&] { exchange.deliver(); });
    run_rows({own_.begin, middle.begin});
    run_rows({middle.end, own_.end});
  }

  void run_rows(ItemSlice rows) {
    if (rows.empty()) return;
    outcome_.attempt([&] {
      Scratch scratch;
      KernelCall part =
          call_.part(rows, scratch, std::exchange(has_started_, true), ", which runs this rank's rows of them");
      const event done = arguments_ ? run_launch(queue_, part, *arguments_) : run_without_descriptor(queue_, part);
      if (queue_.timed) timings_.push_back(access::timing(done));
    });
  }

  using NamedArray = std::pair<Distribution*, const char*>;

  World& world_;
  Queue& queue_;
  launch_request request_;
  Signature signature_{"mpi::parallel_for"};
  Outcome outcome_;
  std::uint64_t have_stale_halos_ = 0, need_halos_ = 0;  // a flag for each array
  Scratch scratch_;
  Extents extents_;
  ItemSlice own_{};
  KernelCall call_{.request = request_, .extents = extents_, .scratch = scratch_};
  std::optional<Arguments> arguments_;
  std::vector<NamedArray> arrays_;
  std::list<HaloExchange> exchanges_;
  Timings timings_;
  bool has_started_ = false;
};

}  // namespace

event launch(World& world, const launch_request& request) {
  const CallSite site(request.where);
  return DistributedLaunch(world, request).run();
}

}  // namespace lambent::detail
