// Updates of places that items share, such as `sum += x[i]`, and how the code that combines them is called.
#pragma once

#include <cstdint>

namespace lambent::detail {

// Each is commutative, and associative but for rounding. With float_min and float_max, a NaN loses to any number.
enum class update_kind : std::uint32_t {
  add,
  multiply,
  bit_and,
  bit_or,
  bit_xor,
  signed_min,
  signed_max,
  unsigned_min,
  unsigned_max,
  float_add,
  float_multiply,
  float_min,
  float_max,
};

// A variable is one place that is the same for all items. A table is all the other places of one array that get one
// kind of update.
struct update_target {
  std::uint32_t array;
  std::int32_t offset;  // for a variable, the pattern step that gives it
  update_kind kind;
  std::uint32_t size;
};

// The bits of the number that changes nothing.
constexpr std::uint64_t identity_of(update_kind kind, std::uint32_t size) {
  const std::uint64_t sign = std::uint64_t{1} << (8 * size - 1), all = sign | (sign - 1);
  switch (kind) {
    case update_kind::multiply: return 1;
    case update_kind::bit_and:
    case update_kind::unsigned_min:
    case update_kind::float_min:
    case update_kind::float_max: return all;
    case update_kind::signed_min: return sign - 1;
    case update_kind::signed_max:
    case update_kind::float_add: return sign;
    case update_kind::float_multiply:
      return size == 4 ? __builtin_bit_cast(std::uint32_t, 1.0F) : __builtin_bit_cast(std::uint64_t, 1.0);
    default: return 0;
  }
}

// On `cpu`, the combining code takes more arrays after the kernel's own, and more values after its own:
//   for each variable, an array in which each item updates the element at its last index;
//   for each table, an array that is the thread's private copy, and a far_table; and as a value, the size of that copy.
// Without a copy, or beyond that of a view, an update goes to lambent_update_far.
struct far_table;
extern "C" void lambent_update_far(far_table* table, void* place, std::uint64_t bits) noexcept;

// On other devices, it is a kernel over one dimension of work-groups, whose size is a power of two. After the kernel's
// arrays it takes a workspace: a 32-bit counter that is 0 before and after, and from combining_partials_offset on, 8
// bytes for each variable and group. After the kernel's values it takes these, then the offset of each variable.
enum combining_value : std::uint32_t {
  combining_first_row,  // the first index of the first item
  combining_items,
  combining_middle_extent,  // 1 unless there are three dimensions
  combining_last_extent,
  combining_group_size,
  combining_group_count,
  combining_block_items,  // that each group runs
  // A group keeps each table's updates in a cache in local memory. Both numbers are powers of two.
  combining_slots,
  combining_copies,  // of each slot's number, so that fewer items meet there
  combining_value_count,
};

inline constexpr std::uint64_t combining_partials_offset = 128;

// The dynamic local memory has 8 bytes for each item of the group and 8 more, then each table's cache.
constexpr std::uint64_t combining_slot_bytes(const update_target& table, std::uint64_t copies) {
  return sizeof(std::uint32_t) + copies * (table.size == 8 ? 8 : 4);
}

}  // namespace lambent::detail
