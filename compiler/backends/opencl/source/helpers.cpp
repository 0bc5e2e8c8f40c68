#include "backends/opencl/source/helpers.hpp"

#include "backends/back_off.hpp"
#include "backends/opencl/lower/rewriting.hpp"

#include <llvm/Support/FormatVariadic.h>

namespace lambent::compiler::opencl {

using namespace llvm;

std::string Helpers::access(const CType& pointer, bool stores, bool is_volatile) {
  std::string element = pointer.element().name();
  std::string hint = formatv("{0}_{1}{2}{3}", stores ? "store" : "load", is_volatile ? "volatile_" : "",
                             pointer.space == global_space  ? ""
                             : pointer.space == local_space ? "local_"
                                                            : "private_",
                             element);
  std::string& name = defined_[hint];
  if (!name.empty()) return name;

  name = names_.claim(hint);
  if (definitions_.empty())
    definitions_ = "// Memory that is reached through several types is read and written as bytes.\n";
  std::string qualifiers =
      formatv("{0}{1}{2}", is_volatile ? "volatile " : "", qualifier_of(*pointer.space), stores ? "" : "const ");
  std::string bytes = "uchar" + std::to_string(pointer.element_size());
  const char* pattern = stores ? "static void {0}({1}void* at, {2} value) {{ *({1}{3}*)at = as_{3}(value); }\n"
                               : "static {2} {0}({1}void* at) {{ return as_{2}(*({1}{3}*)at); }\n";
  definitions_ += formatv(pattern, name, qualifiers, element, bytes);
  return name;
}

// Drivers remove a loop that has no effect, even over a volatile counter.
void Helpers::define_pause() {
  pause_ = R"cl(static void atomic_pause(uint nanoseconds) {
  uint noise = nanoseconds;
  for (uint spent = 0; spent < nanoseconds; spent += 16) noise = (noise ^ noise >> 15) * 2654435761u + 1;
  if (noise == 0) mem_fence(CLK_GLOBAL_MEM_FENCE);
}
)cl";
}

void Helpers::define_sub_groups(bool with_match) {
  sub_groups_ = R"cl(#ifndef HAS_SUB_GROUPS
static uint sub_group_size(void) { return 1; }
static uint sub_group_take(uint word, uint from, uint lanes) { return word; }
static uint sub_group_vote(uint predicate, uint lanes) { return predicate != 0; }
static void sub_group_meet(uint lanes) {}
static void sub_group_leave(void) {}
#endif
)cl";
  if (!with_match) return;
  match_ = R"cl(static uint sub_group_match(uint word, uint lanes) {
  uint peers = lanes;
  #pragma unroll
  for (uint bit = 1; bit < 256; bit *= 2) {
    const uint votes = sub_group_vote(word & bit, lanes);
    peers &= word & bit ? votes : ~votes;
  }
  return peers;
}
)cl";
}

void Helpers::define_addition(bool of_doubles) {
  define_pause();
  additions_[of_doubles ? 1 : 0] =
      formatv(R"cl(static {1} {0}_add_{1}_by_retries(volatile global {1}* at, {1} operand) {{
  volatile global {2}* bits = (volatile global {2}*)at;
  {2} seen = *bits;
  for (int pauses = -{3};; pauses = min(pauses + 1, {4})) {{
    const {2} expected = seen;
    seen = {0}_cmpxchg(bits, expected, as_{2}(as_{1}(expected) + operand));
    if (seen == expected) return as_{1}(seen);
    if (pauses > 0) atomic_pause(pauses * pauses * {5}), seen = *bits;
  }
}
#ifndef {0}_add_{1}
#define {0}_add_{1} {0}_add_{1}_by_retries
#endif
)cl",
              of_doubles ? "atom" : "atomic", of_doubles ? "double" : "float", of_doubles ? "ulong" : "uint",
              tries_without_pause, most_growing_pauses, pause_nanoseconds);
}

}  // namespace lambent::compiler::opencl
