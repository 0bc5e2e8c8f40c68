#include "backends/opencl/quirks.hpp"

#include "support/environment.hpp"

#include <algorithm>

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

// NVIDIA's mem_fence orders accesses only within a group.
constexpr const char* with_device_fences = R"cl(#define mem_fence(flags) asm volatile("membar.gl;" ::: "memory")
)cl";

// It ignores a limit on registers for a kernel that fixes its group.
constexpr const char* without_fixed_groups = "#define reqd_work_group_size(x, y, z)\n";
constexpr std::uint32_t nvidia_unit_registers = 64 << 10, most_nvidia_registers = 255;

// libclc's gives the first of two zeros.
constexpr const char* with_signed_nextafter =
    R"cl(#define nextafter(x, y) ({ __typeof__(x) from_ = (x), to_ = (y); from_ == to_ ? to_ : nextafter(from_, to_); })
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

std::string preamble_for(Quirks quirks, const opencl_code& code) {
  if (quirks == Quirks::intel) return without_intel_vectorizer;
  if (quirks == Quirks::rusticl) return with_signed_nextafter;
  if (quirks == Quirks::nvidia) {
    return std::string((code.features & has_fences) != 0 ? with_device_fences : "") +
           (code.resident_items != 0 ? without_fixed_groups : "");
  }
  return quirks == Quirks::pocl && (code.features & divides_under_a_condition) != 0 ? without_vectorized_conditions
                                                                                    : "";
}

// Mesa aborts on some of the SPIR-V that these hints become.
std::string without_unrolling(std::string text) {
  for (std::size_t at = 0; (at = text.find("#pragma unroll", at)) != std::string::npos;) text.replace(at, 1, "// ");
  return text;
}

}  // namespace

Quirks processor_quirks(const device_info& info, std::string_view extensions) {
  if (is_pocl(info)) return Quirks::pocl;
  return extensions.find("cl_intel_vec_len_hint") != std::string_view::npos ? Quirks::intel : Quirks::none;
}

std::string text_for(Quirks quirks, const std::string& definitions, const opencl_code& code) {
  return preamble_for(quirks, code) + definitions +
         (quirks == Quirks::rusticl ? without_unrolling(code.text) : code.text);
}

std::string options_for(Quirks quirks, const opencl_code& code) {
  if (quirks != Quirks::nvidia || code.resident_items == 0) return "";
  return " -cl-nv-maxrregcount=" +
         std::to_string(std::min(nvidia_unit_registers / code.resident_items / 8 * 8, most_nvidia_registers));
}

const char* preamble_for_source(const device_info& info) {
  const bool repeats_loads =
      is_pocl(info) && info.driver_version.starts_with("7.") && environment_word("POCL_PREGION_VALUE_REMAT") != "0";
  return repeats_loads ? without_barriers : "";
}

}  // namespace lambent::detail::opencl
