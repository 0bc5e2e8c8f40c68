// The instructions of PTX that the kernel for tensor cores needs. An Address is one in the group's local memory.
#pragma once

namespace {

using Word = unsigned;
using Long = unsigned long;
using Address = unsigned;

inline int thread_number() { return static_cast<int>(Word(__nvvm_read_ptx_sreg_tid_x()) % 1024); }
// What follows from this is not moved out of loops, where it would take registers.
inline int fresh_thread_number() {
  Word number = 0;
  asm volatile("mov.u32 %0, %%tid.x;" : "=r"(number));
  return static_cast<int>(number % 1024);
}
inline int group_number() { return __nvvm_read_ptx_sreg_ctaid_x(); }
inline int group_count() { return __nvvm_read_ptx_sreg_nctaid_x(); }

inline int rank_in_cluster() {
  int rank = 0;
  asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(rank));
  return rank;
}
// From one lane, so that the card knows that all have the same.
inline int same_in_warp(int value) { return __nvvm_shfl_sync_idx_i32(~0U, value, 0, 31); }
inline Word ballot(bool condition) { return __nvvm_vote_ballot_sync(~0U, condition); }
// So that it is not computed again where it is used.
inline void keep(int& value) { asm volatile("" : "+r"(value)); }
inline bool is_chosen_lane() {
  Word chosen = 0;
  asm volatile("{ .reg .pred p; elect.sync _|p, -1; selp.u32 %0, 1, 0, p; }" : "=r"(chosen));
  return chosen != 0;
}

inline void meet_in_warp() { asm volatile("bar.warp.sync -1;" ::: "memory"); }
template <int Number, int Threads>
void meet_in_group() {
  asm volatile("barrier.sync %0, %1;" ::"n"(Number), "n"(Threads) : "memory");
}
inline void meet_in_cluster() { asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory"); }
// Without waiting for the thread's stores.
inline void only_meet_in_cluster() {
  asm volatile("barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::: "memory");
}

template <int Count>
void take_registers() {
  asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(Count));
}
template <int Count>
void give_up_registers() {
  asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(Count));
}

// Barriers in memory, which count threads and the bytes of copies.

inline void set_up_barrier(Address barrier, int arrivals) {
  asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals) : "memory");
}
inline void publish_barriers() { asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory"); }

inline void arrive_if(bool condition, Address barrier) {
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %0, 0; @p mbarrier.arrive.shared.b64 _, [%1]; }" ::"r"(Word{condition}),
               "r"(barrier)
               : "memory");
}
inline void arrive_in_cluster_if(bool condition, Address barrier) {
  asm volatile(
      "{ .reg .pred p; setp.ne.u32 p, %0, 0; @p mbarrier.arrive.shared::cluster.b64 _, [%1]; }" ::"r"(Word{condition}),
      "r"(barrier)
      : "memory");
}
inline void expect_bytes(Address barrier, int bytes) {
  asm volatile("mbarrier.expect_tx.shared.b64 [%0], %1;" ::"r"(barrier), "r"(bytes) : "memory");
}

// Until the phase of that parity has ended.
template <bool IsHopper>
void wait_at(Address barrier, Word parity) {
  if constexpr (IsHopper) {
    asm volatile(
        "{ .reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], %1, 100000; @!p bra again; }" ::"r"(
            barrier),
        "r"(parity)
        : "memory");
  } else {
    asm volatile(
        "{ .reg .pred p; again: mbarrier.test_wait.parity.shared.b64 p, [%0], %1; @!p nanosleep.u32 20; @!p bra again; "
        "}" ::"r"(barrier),
        "r"(parity)
        : "memory");
  }
}

// Copies.

// Of 16 bytes, with zeros for those after the first `bytes`.
inline void start_copy(Address to, Long from, int bytes) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(from), "r"(bytes) : "memory");
}
inline void arrive_after_copies(Address barrier) {
  asm volatile("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];" ::"r"(barrier) : "memory");
}

inline void start_box(Address to, Long map, int inner, int outer, Address barrier) {
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], [%4];" ::"r"(
          to),
      "l"(map), "r"(inner), "r"(outer), "r"(barrier)
      : "memory");
}
inline void start_box_for_pair(Address to, Long map, int inner, int outer, Address barrier) {
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%0], [%1, {%2, "
      "%3}], [%4], %5;" ::"r"(to),
      "l"(map), "r"(inner), "r"(outer), "r"(barrier), "h"(static_cast<unsigned short>(3))
      : "memory");
}

// The copy engine and wgmma are otherwise in no order with this thread's earlier loads and stores.
inline void order_local_memory() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

inline void load_words(Word* four, Long from) {
  asm volatile("ld.global.v4.b32 {%0, %1, %2, %3}, [%4];"
               : "=r"(four[0]), "=r"(four[1]), "=r"(four[2]), "=r"(four[3])
               : "l"(from));
}
// By values, so that no optimiser picks an address instead.
inline Word choose(bool condition, Word then, Word otherwise) { return condition ? then : otherwise; }
inline Word shift_down(Word low, Word high, Word bits) { return static_cast<Word>((Long{high} << 32 | low) >> bits); }

// Local memory.

template <int Count>
void store_words(Address to, const Word* words) {
  if constexpr (Count == 2) {
    asm volatile("st.shared.v2.b32 [%0], {%1, %2};" ::"r"(to), "r"(words[0]), "r"(words[1]) : "memory");
  } else {
    asm volatile("st.shared.v4.b32 [%0], {%1, %2, %3, %4};" ::"r"(to), "r"(words[0]), "r"(words[1]), "r"(words[2]),
                 "r"(words[3])
                 : "memory");
  }
}

inline void store_pair(Address to, const float* pair) {
  asm volatile("st.shared.v2.f32 [%0], {%1, %2};" ::"r"(to), "f"(pair[0]), "f"(pair[1]) : "memory");
}
inline void store_pair(Address to, const Word* pair) { store_words<2>(to, pair); }
inline void store_pair(Address to, const double* pair) {
  asm volatile("st.shared.v2.f64 [%0], {%1, %2};" ::"r"(to), "d"(pair[0]), "d"(pair[1]) : "memory");
}

// Where that group of the cluster has the same place.
inline Address in_group(int rank, Address own) {
  Address address = 0;
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(address) : "r"(own), "r"(rank));
  return address;
}

template <class Sum>
void load_pair_in_cluster(Sum* pair, Address from) {
  if constexpr (sizeof(Sum) == sizeof(double)) {
    asm volatile("ld.shared::cluster.v2.f64 {%0, %1}, [%2];" : "=d"(pair[0]), "=d"(pair[1]) : "r"(from) : "memory");
  } else {
    Word first = 0, second = 0;
    asm volatile("ld.shared::cluster.v2.b32 {%0, %1}, [%2];" : "=r"(first), "=r"(second) : "r"(from) : "memory");
    pair[0] = __builtin_bit_cast(Sum, first);
    pair[1] = __builtin_bit_cast(Sum, second);
  }
}

template <int Count>
void load_floats(float* floats, Address from) {
  using Run [[gnu::vector_size(Count * sizeof(float))]] = float;
  const Run run = *reinterpret_cast<const __attribute__((address_space(3))) Run*>(Long{from});
#pragma unroll
  for (int number = 0; number < Count; ++number) floats[number] = run[number];
}
inline void store_float(Address to, float value) {
  asm volatile("st.shared.f32 [%0], %1;" ::"r"(to), "f"(value) : "memory");
}

inline double load_double(Address from) {
  double value = 0;
  asm volatile("ld.shared.f64 %0, [%1];" : "=d"(value) : "r"(from) : "memory");
  return value;
}

// Four matrices of 8 x 16 bytes. Each lane names one row.
inline void load_matrices(Word (&words)[4], Address row, bool transposes) {
  if (transposes) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                 : "r"(row)
                 : "memory");
  } else {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                 : "r"(row)
                 : "memory");
  }
}

// Products of a warp, which add to 16 x 8 sums.

#define LAMBENT_MMA(form, kind_of_sum, kind_of_factor)                                                              \
  asm("mma.sync.aligned." form " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"                   \
      : "+" kind_of_sum(sums[0]), "+" kind_of_sum(sums[1]), "+" kind_of_sum(sums[2]), "+" kind_of_sum(sums[3])      \
      : kind_of_factor(a[0]), kind_of_factor(a[1]), kind_of_factor(a[2]), kind_of_factor(a[3]), kind_of_factor(b0), \
        kind_of_factor(b1))

inline void multiply_halves(float* sums, const Word* a, Word b0, Word b1) {
  LAMBENT_MMA("m16n8k16.row.col.f32.f16.f16.f32", "f", "r");
}
inline void multiply_bfloat16s(float* sums, const Word* a, Word b0, Word b1) {
  LAMBENT_MMA("m16n8k16.row.col.f32.bf16.bf16.f32", "f", "r");
}
inline void multiply_bytes(Word* sums, const Word* a, Word b0, Word b1) {
  LAMBENT_MMA("m16n8k32.row.col.s32.s8.s8.s32", "r", "r");
}
template <bool IsHopper>
void multiply_doubles(double* sums, const double* a, double b0, double b1) {
  if constexpr (IsHopper) {
    LAMBENT_MMA("m16n8k8.row.col.f64.f64.f64.f64", "d", "d");
  } else {
#pragma unroll
    for (int part = 0; part < 4; ++part) {
      asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
          : "+d"(sums[part % 2 * 2]), "+d"(sums[part % 2 * 2 + 1])
          : "d"(a[part]), "d"(part < 2 ? b0 : b1));
    }
  }
}

// Products of four warps run while their threads go on.

inline void begin_products() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
inline void commit_products() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }
template <int Left>
void wait_for_products() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Left) : "memory");
}
// No use of the sum moves above this.
inline void settle(float& sum) { asm volatile("" : "+f"(sum)); }
inline void settle(Word& sum) { asm volatile("" : "+r"(sum)); }

}  // namespace
