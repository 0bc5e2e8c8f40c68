// Constants chosen by measuring benchmarks/naive on Hopper. A cost is as gpu_cost_of counts it.
#pragma once

namespace lambent::compiler::gpu::tuning {

// What every OpenCL GPU has.
inline constexpr unsigned max_local_bytes = 32 << 10;
// The widest access, in bytes.
inline constexpr unsigned access_width = 16;
inline constexpr unsigned max_item_cost = 1000;

// The threads that a multiprocessor should have room for, which sets their registers. A costly item gets no limit.
inline constexpr unsigned light_item_cost = 160;
inline constexpr unsigned resident_when_staged = 768, resident_when_spread = 1024;
inline constexpr unsigned resident_in_filters = 512, resident_in_products = 384, resident_in_windows = 768;

// The instructions of a loop after unrolling.
inline constexpr unsigned max_unrolled_for_registers = 4096;
inline constexpr unsigned max_fully_unrolled = 512;
inline constexpr unsigned max_partly_unrolled = 320;
inline constexpr unsigned max_unroll_count = 8;
// An inner loop is often short, and what is left over runs step by step.
inline constexpr unsigned max_inner_unroll_count = 4;

inline constexpr unsigned lockstep_threads = 256, lockstep_width = 128;
// Of all the items that a thread runs in lockstep.
inline constexpr unsigned max_lockstep_cost = 1200, max_lockstep_loop_cost = 192, max_lockstep_bytes = 320;
// Of each array, for a thread whose items share nothing, and for one whose items share loads.
inline constexpr unsigned stream_bytes = 16, sharing_bytes = 32;
inline constexpr unsigned fewest_sharing_lanes = 4, most_sharing_lanes = 8;
// If a neighbour has made this part of an item's loads, a thread has room for twice as many items.
inline constexpr double shared_in_deep_blocks = 0.6;
// With fewer loads for each array, a stencil waits for memory whatever it shares.
inline constexpr double fewest_loads_per_array = 2.4;

inline constexpr unsigned max_usual_cases = 3, max_filter_side = 8, max_filter_taps = 49;
inline constexpr unsigned max_unrolled_filter = 2000, max_filter_cost = 3600;

inline constexpr unsigned transposing_threads = 256, transposed_length = 128, most_transposing_lanes = 32,
                          transposed_bytes = 26 << 10;

inline constexpr unsigned struct_threads = 128, struct_bytes_per_thread = 32;

// A product's threads, and the words that each keeps in registers: of several variables, or of a single one.
inline constexpr unsigned product_down = 8, product_across = 16;
inline constexpr unsigned product_words = 64, wide_product_words = 128;
inline constexpr unsigned max_block_cost = 400, max_unrolled_product = 1024;
inline constexpr unsigned product_steps = 16;
inline constexpr unsigned max_product_values = 8;

// An odd count of neighbours keeps the threads on different banks. Rows get smaller tiles, as they are often short.
inline constexpr unsigned window_lanes = 15, window_lanes_in_rows = 11, fewest_window_lanes = 5;
inline constexpr unsigned window_threads = 128, window_threads_in_rows = 64;
// Of all those neighbours: what they keep in registers, and a step's cost.
inline constexpr unsigned window_bytes = 152, max_window_cost = 200;
inline constexpr unsigned max_circling_cost = 4;  // of an item's step, beyond which moving the window hardly counts
inline constexpr unsigned window_steps = 256;     // that are staged at once

inline constexpr unsigned spread_threads = 256;
inline constexpr unsigned max_spread_loops = 6;
// What a helper loads for each chunk, of how many steps of each item, and how much code that may take.
inline constexpr unsigned spread_bytes_per_thread = 32, helper_steps = 4, max_spread_cost = 640;
// Beyond this for a step, the owners' work counts for more than the loads.
inline constexpr unsigned busy_step_cost = 12;
// What an owner reads at once, before it takes those steps.
inline constexpr unsigned owner_block_bytes = 192, longest_owner_block = 32, max_owner_block_cost = 192;

}  // namespace lambent::compiler::gpu::tuning
