// Maths for the CPU's vector code, written for one item. cpu/own_math.cpp finds each function by its name in C.
#include "cpu_gamma.hpp"

namespace lambent::library::cpu {

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define LAMBENT_DEFINE(T, suffix)                                         \
  T lambent_cpu_exp##suffix(T x) { return exp(x); }                       \
  T lambent_cpu_exp2##suffix(T x) { return exp2(x); }                     \
  T lambent_cpu_log##suffix(T x) { return log(x); }                       \
  T lambent_cpu_log2##suffix(T x) { return log2(x); }                     \
  T lambent_cpu_logb##suffix(T x) { return logb(x); }                     \
  int lambent_cpu_ilogb##suffix(T x) { return ilogb(x); }                 \
  T lambent_cpu_ldexp##suffix(T x, int power) { return ldexp(x, power); } \
  T lambent_cpu_nextafter##suffix(T x, T y) { return nextafter(x, y); }   \
  T lambent_cpu_fmod##suffix(T x, T y) { return fmod(x, y); }             \
  T lambent_cpu_remainder##suffix(T x, T y) { return remainder(x, y); }   \
  T lambent_cpu_lgamma##suffix(T x) { return T(lgamma(x)); }              \
  T lambent_cpu_tgamma##suffix(T x) { return T(tgamma(x)); }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {
LAMBENT_DEFINE(float, f)
LAMBENT_DEFINE(double, )
float lambent_cpu_sinf(float x) { return sin(x); }
float lambent_cpu_cosf(float x) { return cos(x); }
}
#undef LAMBENT_DEFINE

}  // namespace lambent::library::cpu
