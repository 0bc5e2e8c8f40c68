// Which bytes of an array a box of items can touch. The compiler writes the arithmetic of the addresses as a short
// program, and a launch runs it on intervals, with its own values and extents.
#pragma once

#include <cstdint>

namespace lambent::detail {

// An interval stands for the integers that it holds modulo 2^bits, so a sum or a product may wrap. The operations that
// care about signs take intervals that as_signed or as_unsigned has made exact.
enum class footprint_operation : std::uint32_t {
  constant,  // from `first` to `second`
  value,     // the kernel's value number `first`
  index,     // the items' index number `first`: over an nd_range, the group's ids and then the item's within it
  // From here on, `first` and `second` are the numbers of earlier steps.
  as_signed,
  as_unsigned,
  every_iteration,  // of a loop, from 0 to `first`
  some_iterations,  // likewise, but the loop may end sooner
  power_of_two,
  same_for_all,  // one of the numbers of `first`, and every item has the same
  // These take `second` too.
  add,
  multiply,
  divide,     // rounding towards zero
  remainder,  // of that
  min,
  max,
  either,
  in_container,  // only in a pattern: `second` bytes into the container whose pointer is at `first`
};

// The last step of a footprint gives the offsets of the bytes, from the array's first. They may lie outside the array,
// since most conditions under which an item makes an access are left out.
struct footprint_step {
  footprint_operation operation;
  std::uint32_t bits;  // for as_signed and as_unsigned; 64 at most
  std::int64_t first;
  std::int64_t second;
};

enum access_facts : std::uint32_t {
  access_is_write = 1,
  access_is_exact = 2,          // its address follows from the indices and values, with no load or choice
  access_is_unconditional = 4,  // every item that ends has made it
};

// A place where a kernel over a plain range uses an array. One without a step is why the array has no footprint.
struct access_site {
  const char* file;
  std::uint32_t line;
  std::uint32_t array;
  std::int32_t step;  // of the array's footprint, which gives the offsets of the bytes; or -1
  std::uint32_t facts;
};

}  // namespace lambent::detail
