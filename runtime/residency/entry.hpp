// Some host memory that its thread may not use without asking, because a device has a copy of it or may get one.
#pragma once

#include "memory/buffer.hpp"

namespace lambent::detail {

// The methods need the lock of the table that has the entry. A `cause` is for the log.
class Entry : public Interface, public std::enable_shared_from_this<Entry> {
 public:
  const HostRange range;  // around all its bytes
  const std::string name;
  // Every launch goes through all entries, so it must not take a call to pass over one.
  enum class Kind { device_copy, open_buffer, account, change_watch, new_array };
  const Kind kind;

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
  // Some of its bytes that the host may read, and is likely to.
  virtual HostRange lately_fetched() const { return {}; }
  virtual void make_ready(HostRange some, Use use, const char* cause) = 0;
  // Before it leaves its table. Afterwards the host may do anything with its bytes.
  virtual void hand_back(const char* cause) = 0;

  enum class Remains { nothing, the_rest, unknown };
  // The memory is about to be freed, so what it held is of no more use.
  virtual Remains forget(HostRange freed) { return freed.contains(range) ? Remains::nothing : Remains::unknown; }

  // The bytes whose copying it may save.
  virtual std::size_t weight() const { return range.size(); }
  virtual bool is_one_array() const { return false; }
  bool is_new_array() const { return kind == Kind::new_array; }
  // Whether those bytes are sure to be memory that the program may use.
  virtual bool vouches_for(HostRange /*some*/) const { return false; }
  virtual bool rewrites_raw_pointers() const { return false; }
  // By a kernel or by the runtime.
  virtual void note_write() {}
  // Until the next launch, for one that only observes the host.
  virtual void ignore_reads() {}
  // False for one that only observes the host.
  bool has_data() const { return kind <= Kind::open_buffer; }

 protected:
  Entry(HostRange range, std::string name, Kind kind) : range(range), name(std::move(name)), kind(kind) {}

  virtual bool has_bytes_in(HostRange /*some*/) const { return true; }
};

}  // namespace lambent::detail
