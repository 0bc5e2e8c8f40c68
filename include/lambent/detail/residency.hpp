// What the checks that the compiler puts into the host's code ask of the runtime, so that host arrays can stay on a
// device between launches. docs/internals/residency.md explains the scheme.
#pragma once

#include <cstdint>

namespace lambent::detail {

// Stands right before the first instruction of a function that has the checks. Its last byte is their version.
inline constexpr std::uint64_t host_code_marker = 0x02'74'6e'65'62'6d'61'4c;

// The addresses at which an access of up to short_access_bytes may need the runtime.
struct watched_addresses {
  std::uint64_t count;
  std::uint64_t first;
};

inline constexpr std::uint64_t short_access_bytes = 256;

// Below this, the checks would cost more than the copies.
inline constexpr std::uint64_t smallest_resident_bytes = 16 << 10;

// A global of up to this size never stays on a device, and nor does a local of any size, so neither needs checks.
inline constexpr std::uint64_t small_object_bytes = 64 << 10;

// Each thread has one, named lambent_watched. While `writes` is empty, no check calls the runtime.
struct watch_state {
  watched_addresses writes;
  watched_addresses reads;
};

// What a check of a read returns: bytes around it that need no check until the next launch, or none.
struct readable_bytes {
  std::uint64_t first;
  std::uint64_t count;
};

// What the code is about to do. It calls lambent_host_check(address, bytes, action | line << action_bits, file).
// The file is null within a library's function.
enum class host_action : std::uint32_t {
  read,
  write,
  overwrite,     // all of the bytes, without reading any
  use_object,    // any part of the object that the address lies in
  delete_bytes,  // a whole allocation
  delete_object,
  free,  // what malloc gave
  reallocate,
  call,         // the function at the address
  leave,        // for the return address
  synchronize,  // with other threads
  unwind,
  wait,  // read a clock, or show in another way how far the program has come
  use_stdout,
  use_file,       // print to a FILE
  use_stream,     // print to a std::ostream
  use_string,     // the characters of the std::string at the address
  use_new_array,  // that has just been allocated there
  meet_team,      // share out work with the other threads of its OpenMP team, or wait for them
};

inline constexpr std::uint32_t action_bits = 5;

}  // namespace lambent::detail
