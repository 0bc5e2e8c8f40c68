// Constants chosen by measuring benchmarks/ on an H100.
#pragma once

namespace lambent::compiler::ptx::tuning {

// The widest load or store, in bytes.
inline constexpr unsigned access_width = 16;
inline constexpr unsigned max_items_per_thread = 16;
// Beyond these, more items a thread cost registers and code, and memory is no longer what binds.
inline constexpr unsigned max_bytes_per_stream = 64;
inline constexpr unsigned max_bytes_per_thread = 192;
inline constexpr unsigned max_instructions_per_thread = 1024;

// Over one division.
inline constexpr unsigned max_hoisted_loads = 8;

// The most threads in a block. The runtime lowers it for a kernel whose registers then let more threads be resident.
inline constexpr unsigned group_size = 256;

}  // namespace lambent::compiler::ptx::tuning
