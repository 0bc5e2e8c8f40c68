// How a kernel's texts lie in a compiled file, so that `lambent show` finds them without symbols or relocations.
// Each text follows a header, unaligned, and ends in a zero byte. A kernel's summary comes first, then its code.
#pragma once

#include <cstdint>

namespace lambent::detail {

inline constexpr char listing_magic[12] = "\x7fLAMBENT\x01\x02\x03";
inline constexpr std::uint16_t listing_version = 4;

enum class listing_kind : std::uint8_t { summary, ptx, opencl };
enum class listing_variant : std::uint8_t {
  general,
  disjoint,
  fallback,
  combining,
  combining_on_processor,
  tiles,
  collapsed,
  sm_80,
  sm_90
};

struct listing_header {
  char magic[sizeof listing_magic];
  std::uint16_t version;
  listing_kind kind;
  listing_variant variant;
  std::uint32_t size;  // of the text, without its zero byte
};

}  // namespace lambent::detail
