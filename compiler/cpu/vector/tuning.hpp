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
inline constexpr double single_lane = 2.5;  // to take its operands out and put its result back

inline constexpr double iterations = 16;         // of any loop
inline constexpr double rarity = 1000;           // of an unlikely branch
inline constexpr double idle_lane_factor = 1.5;  // in a loop that items leave at different times

inline constexpr std::uint64_t stack_bytes = std::uint64_t{256} << 10;
inline constexpr unsigned max_parts = 4;
// These bound the size of the code, and so the time that it takes to compile.
inline constexpr unsigned max_interleaved_instructions = 400;
inline constexpr unsigned max_copied_instructions = 300;
inline constexpr unsigned max_instructions = 20'000;

}  // namespace lambent::compiler::cpu::tuning
