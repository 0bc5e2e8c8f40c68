// Constants chosen by measuring benchmarks/naive on Hopper.
#pragma once

#include <cstdlib>  // KNOB

namespace lambent::compiler::gpu::tuning {

inline unsigned knob(const char* name, unsigned usual) {  // KNOB
  const char* text = std::getenv(name);  // KNOB
  return text ? std::atoi(text) : usual;  // KNOB
}  // KNOB

// What every OpenCL GPU has.
inline constexpr unsigned max_local_bytes = 32 << 10;
// The widest access to local memory, in bytes.
inline constexpr unsigned access_width = 16;
inline constexpr unsigned max_item_cost = 1000;

// The threads that a multiprocessor should have room for, which sets their registers. A costly item gets no limit.
inline constexpr unsigned light_item_cost = 160;
inline const unsigned resident_when_staged = 768, resident_when_spread = knob("K_RES_RUNS", 1024), resident_in_filters = 512;
inline const unsigned resident_when_joined = knob("K_RES_JOINED", 1280);
inline constexpr unsigned resident_in_products = 384;

// The instructions of a loop after unrolling.
inline constexpr unsigned max_unrolled_for_registers = 4096;
inline constexpr unsigned max_fully_unrolled = 512;
inline constexpr unsigned max_partly_unrolled = 320;
inline constexpr unsigned max_unroll_count = 8;
// An inner loop is often short, and what is left over runs step by step.
inline constexpr unsigned max_inner_unroll_count = 4;

// Of all the items that a thread runs in lockstep.
inline const unsigned max_lockstep_cost = knob("K_LOCK_COST", 1200);
inline const unsigned max_lockstep_loop_cost = knob("K_LOOP_COST", 192);
inline const unsigned max_lockstep_bytes = knob("K_LOCK_BYTES", 320);
inline const unsigned lockstep_threads = knob("K_LOCK_THREADS", 256);
inline const unsigned lockstep_width = knob("K_LOCK_WIDTH", 128);
// Of each array, for a thread whose items share nothing, and for one whose items share loads.
inline const unsigned stream_bytes = knob("K_STREAM", 16), sharing_bytes = knob("K_SHARING", 32);
inline constexpr unsigned max_lanes = 16, fewest_sharing_lanes = 4;
// With fewer loads for each array, a stencil waits for memory whatever it shares.
inline constexpr double fewest_loads_per_array = 2.4;

inline constexpr unsigned max_usual_cases = 3, max_filter_side = 8, max_filter_taps = 49;
inline constexpr unsigned max_unrolled_filter = 2000;
inline const unsigned max_filter_cost = knob("K_FILTER", 3600);

inline const unsigned transposed_side = knob("K_SIDE", 64);

inline const unsigned struct_threads = knob("K_STRUCT_THREADS", 128);
inline const unsigned struct_bytes_per_thread = knob("K_STRUCT_BYTES", 32);

// A product's threads, down and across, and what each keeps in registers.
inline const unsigned product_down = knob("K_DOWN", 8), product_across = 16;
inline const unsigned product_words = 64, wide_product_words = knob("K_WIDE", 128);
inline constexpr unsigned max_block_cost = 400;
inline const unsigned product_steps = knob("K_STEPS", 16);
inline const unsigned max_unrolled_product = knob("K_UNROLLED", 1024);
inline constexpr unsigned max_product_values = 8;

inline constexpr unsigned spread_threads = 256;
inline const unsigned helper_steps = knob("K_PARTS", 4);
inline constexpr unsigned max_spread_loops = 6;
// What a thread loads for each chunk, and how much code that may take.
inline const unsigned spread_bytes_per_thread = knob("K_SPREAD", 64);
inline constexpr unsigned max_spread_cost = 640;
// Beyond this for a step, the owners' work counts for more than the loads.
inline constexpr unsigned busy_step_cost = 12;
// What an owner reads at once, before it takes those steps.
inline const unsigned owner_block_bytes = knob("K_OWNER", 96), longest_owner_block = 32, max_owner_block_cost = 192;

}  // namespace lambent::compiler::gpu::tuning
