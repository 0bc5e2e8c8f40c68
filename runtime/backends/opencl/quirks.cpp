#include "backends/opencl/quirks.hpp"

#include "support/environment.hpp"

namespace lambent::detail::opencl {
namespace {

// It works across work-items, and on loops.
constexpr const char* without_intel_vectorizer = R"cl(#pragma OPENCL EXTENSION cl_intel_vec_len_hint : enable
#define kernel __kernel __attribute__((intel_vec_len_hint(1)))
#define do _Pragma("clang loop vectorize(disable)") do
#define for _Pragma("clang loop vectorize(disable)") for
)cl";

// No pragma reaches the loop that PoCL puts around a kernel, but LLVM leaves a loop with assembly in it alone.
constexpr const char* without_vectorized_conditions =
    R"cl(#define if(condition) if (({ __asm__ volatile(""); }), (condition))
)cl";

// NVIDIA's mem_fence orders accesses only within a group. Additions by retries take minutes where many items meet. The
// instruction for floats flushes denormals, which cannot matter beside an operand as large as this.
constexpr const char* with_nvidia_atomics = R"cl(#define mem_fence(flags) asm volatile("membar.gl;" ::: "memory")
#define atomic_add_float(at, operand) ({ \
  volatile global float* at_ = (at); \
  float operand_ = (operand), old_; \
  if (fabs(operand_) < 0x1p-100f) old_ = atomic_add_float_by_retries(at_, operand_); \
  else asm volatile("atom.global.add.f32 %0, [%1], %2;" : "=f"(old_) : "l"(at_), "f"(operand_)); \
  old_; })
#define atom_add_double(at, operand) ({ \
  double old_; \
  asm volatile("atom.global.add.f64 %0, [%1], %2;" : "=d"(old_) : "l"(at), "d"(operand)); \
  old_; })
)cl";

// Only a variable stops PoCL 7 from repeating a load after a barrier, where the memory may have changed, and a library
// cannot safely set one.
constexpr const char* without_barriers = R"cl(#undef barrier
#undef work_group_barrier
#define barrier(...) _Pragma("GCC error \"PoCL 7 gets barriers wrong unless the program is started with POCL_PREGION_VALUE_REMAT=0\"")
#define work_group_barrier barrier
#line 1
)cl";

bool is_pocl(const device_info& info) { return info.version.find("PoCL") != std::string::npos; }

}  // namespace

Quirks processor_quirks(const device_info& info, std::string_view extensions) {
  if (is_pocl(info)) return Quirks::pocl;
  return extensions.find("cl_intel_vec_len_hint") != std::string_view::npos ? Quirks::intel : Quirks::none;
}

const char* preamble_for(Quirks quirks, const opencl_code& code) {
  if (quirks == Quirks::intel) return without_intel_vectorizer;
  if (quirks == Quirks::nvidia) return (code.features & fences_or_adds_floats) != 0 ? with_nvidia_atomics : "";
  return quirks == Quirks::pocl && (code.features & divides_under_a_condition) != 0 ? without_vectorized_conditions
                                                                                    : "";
}

const char* preamble_for_source(const device_info& info) {
  const bool repeats_loads =
      is_pocl(info) && info.driver_version.starts_with("7.") && environment_word("POCL_PREGION_VALUE_REMAT") != "0";
  return repeats_loads ? without_barriers : "";
}

}  // namespace lambent::detail::opencl
