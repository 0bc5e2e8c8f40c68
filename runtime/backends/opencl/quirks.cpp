#include "backends/opencl/quirks.hpp"

#include <cstdlib>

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

bool is_pocl(const device_info& info) { return info.version.find("PoCL") != std::string::npos; }

}  // namespace

Quirks processor_quirks(const device_info& info, std::string_view extensions) {
  if (is_pocl(info)) return Quirks::pocl;
  return extensions.find("cl_intel_vec_len_hint") != std::string_view::npos ? Quirks::intel : Quirks::none;
}

const char* preamble_for(Quirks quirks, const opencl_code& code) {
  if (quirks == Quirks::intel) return without_intel_vectorizer;
  return quirks == Quirks::pocl && (code.features & divides_under_a_condition) != 0 ? without_vectorized_conditions
                                                                                    : "";
}

void keep_loads_before_barriers(const device_info& info) {
  if (is_pocl(info) && info.driver_version.starts_with("7.")) setenv("POCL_PREGION_VALUE_REMAT", "0", /*overwrite=*/0);
}

}  // namespace lambent::detail::opencl
