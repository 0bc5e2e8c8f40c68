#include "residency/device_copy.hpp"

#include "backends/unloading.hpp"
#include "support/failure.hpp"
#include "support/scope_exit.hpp"
#include "transfer/copier.hpp"
#include "transfer/xor_kernel.hpp"

namespace lambent::detail {

DeviceCopy::DeviceCopy(HostRange range, const char* name, HostRange places, Queue& queue, std::size_t skew)
    : Entry(range, name, Kind::device_copy),
      places_(places),
      skew_(skew),
      directory_(places),
      last_use_(queue.mark()),
      block_(take_block()) {}

DeviceCopy::~DeviceCopy() {
  if (drivers_unloading()) return;
  ignoring_errors([&] { wait_for_uploads(); });
  queue().pool().give_back(block_, {last_use_});
}

Block DeviceCopy::take_block() const {
  return queue().pool().take(round_up(offset_of(places_.end), XorKernel::word_bytes), queue(), name.c_str());
}

void DeviceCopy::begin_launch(Queue& queue) {
  if (&queue != &this->queue()) {
    queue.order_after(last_use_);
    last_use_ = queue.mark();
  }
  last_used = queue.pool().clock();
  visits = 0;
  look_ahead_ = {};
}

void DeviceCopy::take_bytes_of(DeviceCopy& smaller) {
  smaller.begin_launch(queue());
  const HostRange places = smaller.places_;
  XorKernel(queue()).copy(at(places.begin), smaller.at(places.begin), places.size());
  last_use_ = smaller.last_use_ = queue().mark();
  for (const auto& [part, copies] : smaller.directory_.parts_of(places)) directory_.note_written(copies, part);
}

void DeviceCopy::record_write(HostRange some, Stores stores) {
  if (stores == Stores::any) return directory_.forget(on_host, places_of(some));
  directory_.note_written(stores == Stores::all ? on_device : runs_on_device, places_of(some));
}

void DeviceCopy::record_failed_write(HostRange some) {
  for (const auto& [part, copies] : directory_.parts_of(places_of(some))) {
    if ((copies & on_host) != 0) directory_.note_written(on_host, part);
  }
}

std::pair<double, double> DeviceCopy::missing_shares(HostRange some) const {
  const HostRange places = places_of(some);
  std::pair<double, double> shares;
  for (const auto& [part, copies] : directory_.parts_of(places)) {
    const double share = double(part.size()) / double(places.size());
    if ((copies & on_device) == 0) shares.first += share;
    if ((copies & on_host) == 0) shares.second += share;
  }
  return shares;
}

bool DeviceCopy::is_ready(HostRange some, Use use) {
  return use == Use::read ? directory_.is_current(on_host, places_of(some))
                          : directory_.is_stale(~on_host, places_of(some));
}

void DeviceCopy::make_ready(HostRange some, Use use, const char* cause) {
  HostRange places = places_of(some);
  if (use != Use::overwrite) fetch(places = look_ahead_.widen(places, places_), cause);
  if (use == Use::read) return;
  wait_for_uploads();
  directory_.note_written(on_host, places);
}

void DeviceCopy::hand_back(const char* cause) {
  fetch(places_, cause);
  wait_for_uploads();
}

void DeviceCopy::fetch(HostRange places, const char* cause) {
  for (const auto& [part, copies] : directory_.parts_of(places)) {
    if ((copies & on_host) == 0) fetch_part(part, copies, {name.c_str(), cause});
  }
}

void DeviceCopy::upload(const HostCopy& copy) {
  // Also after a failure, when a part may be on its way.
  const ScopeExit note_reading([&] { last_use_ = uploaded_ = queue().mark(); });
  Copier copier(queue(), copy.range.size());
  copier.upload(copy);
  copier.end_uploads();
}

void DeviceCopy::download(const HostCopy& copy) {
  try {
    Copier copier(queue(), copy.range.size());
    copier.download(copy);
    copier.finish_downloads();
    queue().finish();
  } catch (const error&) {
    ignoring_errors([&] { queue().finish(); });  // the copy may be on its way
    throw;
  }
}

}  // namespace lambent::detail
