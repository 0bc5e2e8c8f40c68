// A large launch may run in parts of its first dimension. While one runs, the data of the next goes to the device and
// the results of the last come back.
#pragma once

#include "placement/mapping.hpp"
#include "transfer/copier.hpp"

namespace lambent::detail {

class Parts : public Interface {
 public:
  virtual std::size_t count() const = 0;
  // For the log.
  virtual const char* manner() const = 0;
  // Returns the part's items, and adds its copies. It may change the addresses of the launch's arrays.
  virtual ItemSlice prepare(std::size_t part, HostCopies& copies, Scratch& scratch) = 0;
  // Its downloads have been started.
  virtual void note_started(std::size_t /*part*/) {}

  Copier& copier() { return copier_ ? *copier_ : copier_.emplace(queue_, bytes_, /*beside_kernels=*/true); }

 protected:
  explicit Parts(Queue& queue) : queue_(queue) {}

  Queue& queue_;
  std::size_t bytes_ = 0;  // about what all the copies come to

 private:
  std::optional<Copier> copier_;
};

}  // namespace lambent::detail
