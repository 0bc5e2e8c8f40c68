// The figures behind the vectoriser's choices. Costs are in cycles of throughput, on a core of the early 2020s.
#pragma once

#include <cstdint>

namespace lambent::compiler::cpu::tuning {

inline constexpr double scalar_operation = 0.35;
inline constexpr double scalar_division = 5;
inline constexpr double scalar_math_call = 20;
inline constexpr double mispredicted_branch = 3;  // on average, for one that differs between items
inline constexpr double atomic = 15;

inline constexpr double vector_operation = 0.5;  // for each register
inline constexpr double vector_division = 8;
inline constexpr double vector_math_call = 40;
inline constexpr double gathered_lane = 1.3;
inline constexpr double scattered_lane = 2.5;
inline constexpr double transposed_lane = 0.3;
inline constexpr double stored_lane = 1;
inline constexpr double shuffle = 1;
inline constexpr double spilled_register = 2.5;  // in each iteration
inline constexpr double single_lane = 2.5;       // to take its operands out and put its result back

inline constexpr double iterations = 16;         // of any loop
inline constexpr double rarity = 1000;           // of an unlikely branch
inline constexpr double idle_lane_factor = 1.5;  // for each loop that items leave at different times

inline constexpr std::uint64_t stack_bytes = std::uint64_t{256} << 10;
inline constexpr std::int64_t cache_line = 64;
inline constexpr std::int64_t prefetch_distance =
    2048;  // in bytes; the processor's own guesses stop at each page's end
inline constexpr unsigned short_chain =
    24;  // instructions, which the processor overlaps with the next items' by itself
inline constexpr unsigned max_parts = 4;
inline constexpr unsigned max_input_streams = 6, max_streams_of_array = 3;
inline constexpr std::uint64_t items_in_band = 8192;  // of a plane, so that a stencil's few stay in the cache
inline constexpr unsigned max_output_streams = 4;     // a core gathers only a few lines at once on their way to memory
// A shorter row would not repay the masked vectors that align it.
inline constexpr unsigned aligned_row_steps = 24, streamed_row_steps = 8;
inline constexpr std::int64_t shortest_constant_run = 128;  // of items with one quotient, to count on it
inline constexpr std::uint64_t shortest_staged_run = 8;
inline constexpr std::uint64_t staged_batch = 256;
inline constexpr std::uint64_t steps_in_called_piece = 128;
inline constexpr unsigned fewest_staged_items = 4;
inline constexpr unsigned max_staged_runs = 12;  // in one loop
inline constexpr unsigned staged_items = 8;      // the first cache has as many ways, for rows that are 2^n bytes apart
inline constexpr std::int64_t run_prefetch_distance = 512;
inline constexpr unsigned thin_row = 5;
inline constexpr unsigned unrolled_items = 8;
inline constexpr unsigned max_borders = 48;
// These bound the size of the code, and so the time that it takes to compile.
inline constexpr unsigned max_interleaved_instructions = 400;
inline constexpr unsigned max_unrolled_instructions = 40;
inline constexpr unsigned max_copied_instructions = 300;
inline constexpr unsigned max_specialized_instructions = 1000;
inline constexpr unsigned max_instructions = 20'000;

}  // namespace lambent::compiler::cpu::tuning
