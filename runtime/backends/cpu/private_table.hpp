// One thread's updates to one table. They go to its own copy of the table if it has one, and otherwise through a small
// cache, which absorbs those to busy places and fetches the others' memory ahead of their atomics.
#pragma once

#include <lambent/detail/updates.hpp>

#include <cstddef>
#include <memory>
#include <span>

namespace lambent::detail {

struct far_table {
  far_table() = default;
  far_table(const far_table&) = delete;
  far_table& operator=(const far_table&) = delete;
  virtual ~far_table() = default;

  virtual void add(void* place, std::uint64_t bits) = 0;
};

class PrivateTable : public far_table {
 public:
  static std::unique_ptr<PrivateTable> make(const update_target& target, std::span<std::byte> array);

  // Empty until make_copy, and after it too if memory is short.
  std::span<std::byte> copy;
  std::size_t elements = 0;
  std::size_t far_updates = 0;
  std::size_t absorbed_updates = 0;  // of those, by the cache

  virtual void make_copy() = 0;
  virtual void flush_cache() = 0;
  // Applies some elements of several threads' copies, of which this is the first.
  virtual void apply_copies(std::span<PrivateTable* const> all, std::size_t first, std::size_t end) = 0;
};

}  // namespace lambent::detail
