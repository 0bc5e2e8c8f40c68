#include "placement/resident_arrays.hpp"

#include "residency/host_code.hpp"
#include "residency/new_array.hpp"
#include "residency/open_buffer.hpp"
#include "support/scope_exit.hpp"

namespace lambent::detail {
namespace {

// On `cpu`, a kernel may reach a little beyond a span or a reference, within one object.
HostRange reach_of(const BoundArray& array, const KernelCall& call) {
  Scratch scratch;
  const Offsets offsets =
      run_footprint(array.path->footprint, call.values, ItemBox::of(call.extents, call.items()), scratch).back();
  const auto margin = static_cast<std::int64_t>(array.range.size() + small_object_bytes);
  if ((array.access & access_is_on_heap) != 0 || array.path->kind == array_kind::pointer || offsets.low < -margin ||
      offsets.high > 2 * margin)
    return offsets.within(array.first, array.range);
  return {array.range.begin + offsets.low, array.range.begin + offsets.high + 1};
}

}  // namespace

ResidentArrays::ResidentArrays(Queue& queue, const KernelCall& call, const Arguments& arguments)
    : queue_(queue),
      call_(call),
      arguments_(arguments),
      used_(call.scratch.vector<std::shared_ptr<DeviceCopy>>(0)),
      writes_(call.scratch.vector<Write>(0)),
      blank_arrays_(call.scratch.vector<HostRange>(0)) {
  if (!table) return;
  if (queue.device.backend == backend::host) {
    table->release_all("a kernel on host may use any array");
    return;
  }
  if (arguments.lacks_nested) table->release_all("a launch on cpu follows pointers that may lead to any array");
  keep_apart_from_buffers();
  keep_pointers_as_they_are();
  if (queue.accelerator != nullptr) find_blank_arrays();
  if (std::ranges::any_of(table->entries(), [](const auto& entry) { return !entry->has_data(); }))
    arguments.for_each_written_host_part([&](HostRange part, const char*) { table->note_write(part); });
  if (queue.accelerator == nullptr) bring_to_host();
}

// A span may lie in a buffer's elements on the host.
void ResidentArrays::keep_apart_from_buffers() {
  if (!table->has_open_buffers() && std::ranges::none_of(arguments_.arrays, &BoundArray::buffer)) return;
  table->release_if(
      [&](Entry& entry) {
        const bool is_buffer = buffer_opened_by(entry) != nullptr;
        const auto meets = [&](const BoundArray& array) {
          return array.buffer != nullptr ? !is_buffer && entry.overlaps(array.buffer->range())
                                         : is_buffer && entry.overlaps(array.range);
        };
        const auto meets_nested = [&](const NestedArray& array) { return entry.overlaps(array.range); };
        return entry.has_data() && (std::ranges::any_of(arguments_.arrays, meets) ||
                                    (is_buffer && std::ranges::any_of(arguments_.nested, meets_nested)));
      },
      "a kernel uses a buffer's elements both as the buffer and through a span");
}

// In an arena, the pointers that an earlier kernel has followed are offsets.
void ResidentArrays::keep_pointers_as_they_are() {
  const auto copies_addresses = [](const auto& array) { return (array.path->access & access_copies_addresses) != 0; };
  if (std::ranges::none_of(arguments_.arrays, copies_addresses) &&
      std::ranges::none_of(arguments_.nested, copies_addresses))
    return;
  table->release_if(
      [&](Entry& entry) {
        const auto copies_from_it = [&](const auto& array) {
          return copies_addresses(array) && entry.overlaps(array.range);
        };
        return queue_.accelerator != nullptr && entry.rewrites_raw_pointers() &&
               (std::ranges::any_of(arguments_.arrays, copies_from_it) ||
                std::ranges::any_of(arguments_.nested, copies_from_it));
      },
      "a kernel copies pointers from it that another has followed");
}

void ResidentArrays::bring_to_host() {
  if (std::ranges::none_of(table->entries(), &Entry::has_data)) return;
  const char* cause = "a launch on cpu uses it";
  const auto use_of = [](std::uint32_t access) { return (access & access_write) != 0 ? Use::write : Use::read; };
  for (const NestedArray& array : arguments_.nested) table->make_ready(array.range, use_of(array.path->access), cause);
  const bool has_footprints = call_.groups == nullptr && !arguments_.may_leave_footprints;
  for (const BoundArray& array : arguments_.arrays) {
    if (array.buffer != nullptr || !array.used()) continue;
    if (array.overwritten_bytes != 0 && !call_.request.descriptor->has_record()) {
      table->make_ready({array.first, array.first + array.overwritten_bytes}, Use::overwrite, cause);
    } else {
      const bool is_bounded = has_footprints && array.path->footprint.count != 0;
      table->make_ready(is_bounded ? reach_of(array, call_) : array.range, use_of(array.access), cause);
    }
  }
}

void ResidentArrays::find_blank_arrays() {
  for (const BoundArray& array : arguments_.arrays) {
    const NewArray* whole = array.written() && !array.range.empty() ? NewArray::around(array.range) : nullptr;
    if (whole != nullptr && whole->is_blank()) blank_arrays_.push_back(whole->range);
  }
}

const char* ResidentArrays::obstacle() const {
  if (!keeps_arrays() || call_.return_address == nullptr) return "";
  if (table && table->is_full()) return "this thread has too many arrays there; join some";
  return returns_to_checks(call_.return_address) ? nullptr
                                                 : "this call was not optimised by lambent-c++; compile it with -O2";
}

std::shared_ptr<DeviceCopy> ResidentArrays::find(HostRange range) const {
  if (!table) return nullptr;
  Entry* found = table->find(range, [&](Entry& entry) {
    const DeviceCopy* copy = entry.range.contains(range) ? DeviceCopy::from(entry) : nullptr;
    return copy != nullptr && copy->is_on(*queue_.accelerator) && copy->holds(range) &&
           (copy->keeps_alignment() || !call_.may_see_alignment());
  });
  return found != nullptr ? std::static_pointer_cast<DeviceCopy>(found->shared_from_this()) : nullptr;
}

HostRange ResidentArrays::hull_with_arrays(HostRange range) const {
  HostRange hull = range;
  if (!table) return hull;
  for (const std::shared_ptr<Entry>& entry : table->entries()) {
    if (entry->is_one_array() && entry->overlaps(range)) hull = hull.hull(entry->range);
  }
  return hull;
}

void ResidentArrays::release(HostRange range, const char* cause, const Entry* except) {
  if (table)
    table->release_if([&](Entry& entry) { return &entry != except && entry.has_data() && entry.overlaps(range); },
                      cause);
}

void ResidentArrays::release_unless_growing(HostRange range, const char* cause) {
  if (!table) return;
  table->release_if(
      [&](Entry& entry) {
        const bool may_grow = entry.is_one_array() && static_cast<ArrayCopy&>(entry).is_on(*queue_.accelerator);
        return entry.has_data() && entry.overlaps(range) && !may_grow;
      },
      cause);
}

// They stay in the table until all have been taken over, so that a failure loses nothing.
void ResidentArrays::take_over_smaller_copies(ArrayCopy& larger) {
  if (!table) return;
  const auto is_inside = [&](Entry& entry) { return entry.is_one_array() && entry.overlaps(larger.range); };
  std::vector<std::shared_ptr<Entry>> smaller;
  std::ranges::copy_if(table->entries(), std::back_inserter(smaller),
                       [&](const auto& entry) { return is_inside(*entry); });
  for (const std::shared_ptr<Entry>& entry : smaller) ++entry->pins;
  const ScopeExit unpin([&] {
    for (const std::shared_ptr<Entry>& entry : smaller) --entry->pins;
  });
  for (const std::shared_ptr<Entry>& entry : smaller) larger.take_over(static_cast<ArrayCopy&>(*entry));
  table->discard_if(is_inside);
}

void ResidentArrays::use(const std::shared_ptr<DeviceCopy>& copy) {
  ++used_.emplace_back(copy)->pins;
  copy->begin_launch(queue_);
}

void ResidentArrays::start_again() {
  for (const std::shared_ptr<DeviceCopy>& copy : used_) {
    copy->end_launch();
    --copy->pins;
  }
  writes_.clear();
  used_.clear();
}

void ResidentArrays::record(const Mark& launch) {
  for (const std::shared_ptr<DeviceCopy>& copy : used_) copy->record_use(launch);
  for (const auto& [copy, range, stores] : writes_) copy->record_write(range, stores);
  writes_.clear();
  if (!table) return;
  if (table->has_open_buffers())
    table->discard_if([&](Entry& entry) {
      const Buffer* open = buffer_opened_by(entry);
      bool is_used = false, is_written = false;
      for (const BoundArray& array : arguments_.arrays) {
        is_used |= open != nullptr && array.buffer == open && array.used();
        is_written |= array.buffer == open && array.written();
      }
      return is_used && !keep_open_after_launch(entry, is_written);
    });
  table.note_use();
  if (used_.empty()) return;
  const Mark earlier = std::exchange(table->unfinished, launch);
  if (earlier.queue != launch.queue) earlier.wait();
}

void ResidentArrays::record_failure(const Mark& launch) {
  for (const std::shared_ptr<DeviceCopy>& copy : used_) copy->record_use(launch);
  for (const Write& write : writes_) write.copy->record_failed_write(write.range);
}

}  // namespace lambent::detail
