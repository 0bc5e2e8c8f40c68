#pragma once

#ifdef __clang__
#define LAMBENT_UNROLLED _Pragma("unroll")
#define LAMBENT_ROLLED _Pragma("clang loop unroll_count(1)")
#else
#define LAMBENT_UNROLLED
#define LAMBENT_ROLLED
#endif
