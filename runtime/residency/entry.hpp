// Some host memory that its thread may not use without asking, because a device has a copy of it or may get one.
#pragma once

#include "memory/buffer.hpp"

namespace lambent::detail {

// The methods need the lock of the table that has the entry. A `cause` is for the log.
class Entry : public Interface, public std::enable_shared_from_this<Entry> {
 public:
  const HostRange range;  // around all its bytes
  const std::string name;

  // By the host since the last launch that used it.
  std::size_t visits = 0;
  int pins = 0;  // while it must not be evicted

  // Whether the host's checks on it have cost as much as its copies would.
  bool is_worn_out() const { return visits > 512 + weight() / 512; }
  bool is_worn_out_by_visit() { return ++visits, is_worn_out(); }

  bool overlaps(HostRange some) const { return range.overlaps(some) && has_bytes_in(some); }
  // Whether the object that the address is in may have any of its bytes.
  virtual bool may_share_object_with(std::uintptr_t address) const { return overlaps({address, address + 1}); }
  // Whether to read any of it may need a copy.
  virtual bool is_ahead_of_host() const = 0;

  // Whether the host may use its bytes within `some` as they are. It allocates nothing, so a signal handler may ask.
  virtual bool is_ready(HostRange some, Use use) = 0;
  virtual void make_ready(HostRange some, Use use, const char* cause) = 0;
  // Before it leaves its table. Afterwards the host may do anything with its bytes.
  virtual void hand_back(const char* cause) = 0;

  enum class Remains { nothing, the_rest, unknown };
  // The memory is about to be freed, so what it held is of no more use.
  virtual Remains forget(HostRange freed) { return freed.contains(range) ? Remains::nothing : Remains::unknown; }

  // The bytes whose copying it may save.
  virtual std::size_t weight() const { return range.size(); }
  virtual bool is_one_array() const { return false; }
  // Whether those bytes are sure to be memory that the program may use.
  virtual bool vouches_for(HostRange /*some*/) const { return false; }
  virtual bool rewrites_raw_pointers() const { return false; }
  // By a kernel or by the runtime.
  virtual void note_write() {}
  // False for one that only observes the host.
  virtual bool has_data() const { return true; }

 protected:
  Entry(HostRange range, std::string name) : range(range), name(std::move(name)) {}

  virtual bool has_bytes_in(HostRange /*some*/) const { return true; }
};

}  // namespace lambent::detail
