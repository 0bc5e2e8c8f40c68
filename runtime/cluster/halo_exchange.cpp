#include "cluster/halo_exchange.hpp"

#include "support/failure.hpp"
#include "transfer/copier.hpp"

namespace lambent::detail {

// Like a recording, it keeps the buffer from being evicted while MPI has its address.
HaloExchange::HaloExchange(Distribution& array, const char* name, Queue& queue)
    : array_(array),
      buffer_(*array.buffer),
      name_(name),
      queue_(queue),
      elements_(buffer_.host.data()),
      beside_(array.staging != nullptr ? array.world->halo_stream.get() : nullptr) {
  ++buffer_.recordings;
}

HaloExchange::~HaloExchange() {
  // After an error, the queue does not know of these copies.
  if (beside_ != nullptr && !is_delivered_) ignoring_errors([&] { beside_->synchronize(); });
  --buffer_.recordings;
}

void HaloExchange::for_each_message(bool sent, auto&& visit) const {
  auto* staged = array_.staging != nullptr ? static_cast<std::byte*>(array_.staging->data()) : nullptr;
  for (const auto* messages : {&array_.sends, &array_.receives}) {
    if (messages == &array_.receives && !array_.inbox.empty()) staged = array_.inbox.data();
    for (const Distribution::Message& message : *messages) {
      if (sent == (messages == &array_.sends)) visit(message, staged != nullptr ? staged : elements_ + message.offset);
      if (staged != nullptr) staged += message.bytes;
    }
  }
}

DeviceAddress HaloExchange::prepare_on_device() {
  const DeviceAddress first = buffer_.prepare_on_device(queue_, Use::write, {name_, "its halos are exchanged"}).address;
  buffer_.record_use(queue_.mark(), Use::write);
  return first;
}

void HaloExchange::collect() {
  const std::lock_guard lock(buffer_.mutex);
  buffer_.check_views(Use::write, name_, queue_.device);
  if (queue_.accelerator == nullptr) return buffer_.prepare_on_host(Use::write, {name_, "its halos are exchanged"});
  const DeviceAddress first = prepare_on_device();
  if (array_.staging == nullptr) {
    elements_ = reinterpret_cast<std::byte*>(first.flat());
    collected_ = queue_.stream().add_fence();
    return;
  }
  if (beside_ != nullptr) beside_->wait_for(*queue_.stream().add_fence());
  for_each_message(/*sent=*/true, [&](const Distribution::Message& message, std::byte* memory) {
    Copier::for_pinned_memory(queue_, beside_)
        .download({range_at(memory, message.bytes), first + message.offset, {name_, "another rank's halo needs it"}});
  });
  buffer_.record_use(array_.staging->arrival = queue_.mark(), Use::write);
  collected_ = (beside_ != nullptr ? *beside_ : queue_.stream()).add_fence();
}

void HaloExchange::wait_until_collected() const {
  if (collected_ != nullptr) collected_->wait();
}

void HaloExchange::start_messages() {
  World& world = *array_.world;
  for_each_message(/*sent=*/false, [&](const auto& message, std::byte* memory) {
    world.start_receive(memory, message.bytes, message.peer);
  });
  for_each_message(/*sent=*/true, [&](const auto& message, std::byte* memory) {
    world.start_send(memory, message.bytes, message.peer);
  });
}

void HaloExchange::deliver() {
  const std::lock_guard lock(buffer_.mutex);
  if (array_.staging != nullptr) {
    const DeviceAddress first = prepare_on_device();
    Stream* beside = array_.inbox.empty() ? beside_ : nullptr;
    for_each_message(/*sent=*/false, [&](const Distribution::Message& message, std::byte* memory) {
      Copier::for_pinned_memory(queue_, beside)
          .upload({range_at(memory, message.bytes), first + message.offset, {name_, "it is a halo"}});
    });
    if (beside != nullptr) queue_.stream().wait_for(*beside->add_fence());
    buffer_.record_use(array_.staging->arrival = queue_.mark(), Use::write);
  }
  is_delivered_ = true;
  version_ = buffer_.version();
}

}  // namespace lambent::detail
