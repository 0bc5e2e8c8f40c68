#include "backends/opencl/dialect.hpp"

namespace lambent::detail::opencl {
namespace {

constexpr const char* any_sub_groups = R"cl(#define HAS_SUB_GROUPS
static uint sub_group_size(void) { return 32; }
)cl";

// Its lanes wait for each other, but not for one that has exited.
constexpr const char* nvidia_sub_groups = R"cl(static uint sub_group_take(uint word, uint from, uint lanes) {
  asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, %2;" : "+r"(word) : "r"(from), "r"(lanes));
  return word;
}
static uint sub_group_vote(uint predicate, uint lanes) {
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %0, 0; vote.sync.ballot.b32 %0, p, %1; }" : "+r"(predicate) : "r"(lanes));
  return predicate;
}
static void sub_group_meet(uint lanes) { asm volatile("bar.warp.sync %0;" :: "r"(lanes) : "memory"); }
static void sub_group_leave(void) { asm volatile("exit;" ::: "memory"); }
)cl";

// A wavefront of 64 items is two sub-groups. 33 is the comparison "not equal".
constexpr const char* amd_sub_groups = R"cl(static uint sub_group_start(void) {
  return __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0)) & 32;
}
static uint sub_group_take(uint word, uint from, uint lanes) {
  return __builtin_amdgcn_ds_bpermute(4 * (sub_group_start() + from % 32), word);
}
static uint sub_group_vote(uint predicate, uint lanes) {
  return __builtin_amdgcn_uicmp(predicate, 0, 33) >> sub_group_start() & lanes;
}
static void sub_group_meet(uint lanes) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}
static void sub_group_leave(void) {}
)cl";

// Only Intel's extension can fix their size.
constexpr const char* khronos_sub_groups = R"cl(#undef kernel
#define kernel __kernel __attribute__((intel_reqd_sub_group_size(32)))
static uint sub_group_take(uint word, uint from, uint lanes) { return sub_group_shuffle(word, from % 32); }
static uint sub_group_vote(uint predicate, uint lanes) { return sub_group_ballot(predicate != 0).x & lanes; }
static void sub_group_meet(uint lanes) { sub_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }
static void sub_group_leave(void) {}
)cl";

// An instruction for floats may flush denormals, which cannot matter beside an operand as large as this.
constexpr const char* any_float_addition = R"cl(#define atomic_add_float(at, operand) ({ \
  volatile global float* at_ = (at); \
  float operand_ = (operand), old_; \
  if (fabs(operand_) < 0x1p-100f) old_ = atomic_add_float_by_retries(at_, operand_); \
  else atomic_add_float_at_once(old_, at_, operand_); \
  old_; })
)cl";

constexpr const char* nvidia_float_addition = R"cl(#define atomic_add_float_at_once(old, at, operand) \
  asm volatile("atom.global.add.f32 %0, [%1], %2;" : "=f"(old) : "l"(at), "f"(operand))
)cl";

constexpr const char* nvidia_double_addition = R"cl(#define atom_add_double(at, operand) ({ \
  double old_; \
  asm volatile("atom.global.add.f64 %0, [%1], %2;" : "=d"(old_) : "l"(at), "d"(operand)); \
  old_; })
)cl";

constexpr const char* khronos_float_addition = R"cl(#define atomic_add_float_at_once(old, at, operand) \
  old = atomic_fetch_add_explicit((volatile global atomic_float*)(at), operand, memory_order_relaxed, memory_scope_device)
)cl";

constexpr const char* khronos_double_addition = R"cl(#define atom_add_double(at, operand) \
  atomic_fetch_add_explicit((volatile global atomic_double*)(at), operand, memory_order_relaxed, memory_scope_device)
)cl";

}  // namespace

std::string Dialect::definitions(std::uint32_t features) const {
  std::string text;
  if ((features & uses_sub_groups) != 0 && sub_groups != SubGroups::none) {
    text += any_sub_groups;
    text += sub_groups == SubGroups::nvidia ? nvidia_sub_groups
            : sub_groups == SubGroups::amd  ? amd_sub_groups
                                            : khronos_sub_groups;
  }
  if ((features & adds_floats) != 0 && of_floats != Additions::by_retries) {
    text += any_float_addition;
    text += of_floats == Additions::nvidia ? nvidia_float_addition : khronos_float_addition;
  }
  if ((features & adds_doubles) != 0 && of_doubles != Additions::by_retries)
    text += of_doubles == Additions::nvidia ? nvidia_double_addition : khronos_double_addition;
  return text;
}

const char* Dialect::standard_option(std::uint32_t features) const {
  const bool uses_extension = ((features & uses_sub_groups) != 0 && sub_groups == SubGroups::khronos) ||
                              ((features & adds_floats) != 0 && of_floats == Additions::khronos) ||
                              ((features & adds_doubles) != 0 && of_doubles == Additions::khronos);
  return uses_extension ? "-cl-std=CL3.0" : "-cl-std=CL1.2";
}

}  // namespace lambent::detail::opencl
