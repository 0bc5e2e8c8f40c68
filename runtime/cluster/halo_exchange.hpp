// Fills one array's halos on this rank, in steps between which the caller runs items.
#pragma once

#include "cluster/distribution.hpp"

namespace lambent::detail {

class HaloExchange {
 public:
  HaloExchange(Distribution& array, const char* name, Queue& queue);
  HaloExchange(const HaloExchange&) = delete;
  HaloExchange& operator=(const HaloExchange&) = delete;
  ~HaloExchange();

  // Starts to fetch the rows to send, as the queue's work so far leaves them.
  void collect();
  void wait_until_collected() const;
  // It cannot fail, and is called even after a failure, since the other ranks are waiting.
  void start_messages();
  // After the messages. The queue's later work sees the halos.
  void deliver();
  // Once every rank is known to have sent the right rows.
  void confirm() { array_.version_with_halos = version_; }

 private:
  // Calls visit(message, memory) for each send or each receive, with the memory that MPI uses.
  void for_each_message(bool sent, auto&& visit) const;
  DeviceAddress prepare_on_device();

  Distribution& array_;
  Buffer& buffer_;
  const char* name_;
  Queue& queue_;
  std::byte* elements_;  // for MPI to use in place
  Stream* beside_;       // null if the copies are in the queue's order
  std::shared_ptr<Fence> collected_;
  bool is_delivered_ = false;
  std::uint64_t version_ = 0;
};

}  // namespace lambent::detail
