// A device with its own memory works on a copy, so two launches that each update a host array atomically would lose
// each other's updates. Such launches take turns, unless both work in the host's memory.
#pragma once

#include "binding/arguments.hpp"

namespace lambent::detail {

// Waits until no other launch has a turn at any of the host arrays that this one updates atomically, and brings
// those back from where other threads have left them.
class AtomicTurn {
 public:
  AtomicTurn(const kernel_descriptor& descriptor, const Arguments& arguments, bool works_on_a_copy, Scratch& scratch);
  AtomicTurn(const AtomicTurn&) = delete;
  AtomicTurn& operator=(const AtomicTurn&) = delete;
  ~AtomicTurn() { end(); }

 private:
  void end();
  bool excludes(const AtomicTurn& other) const;

  ScratchVector<HostRange> ranges_;
  bool works_on_a_copy_;
};

}  // namespace lambent::detail
