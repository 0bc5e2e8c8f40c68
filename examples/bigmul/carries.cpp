#include "carries.hpp"

#include <utility>

namespace bigmul {
namespace {

namespace lm = lambent;

constexpr int group_size = 256;

// What a run of limbs does with a carry. Joining runs is associative, so a scan resolves a chain of any length.
enum class Carry : int { absorbs, passes, makes };

constexpr auto join = [](Carry lower, Carry upper) { return upper == Carry::passes ? lower : upper; };

Carry carry_of(Word limb) {
  return limb >= limb_base ? Carry::makes : limb == limb_base - 1 ? Carry::passes : Carry::absorbs;
}

// Garner's form of the Chinese remainder theorem. Each coefficient's three residues become its three limbs.
void combine_residues(const lm::buffer<Word>& residues, int length, int count) {
  lm::parallel_for(count, [=](int i) {
    constexpr Modulus p = moduli[0], q = moduli[1], r = moduli[2];
    constexpr Word over_p_in_q = q.reciprocal(q.as_factor(p.prime()));
    constexpr Word over_p_in_r = r.reciprocal(r.as_factor(p.prime()));
    constexpr Word over_q_in_r = r.reciprocal(r.as_factor(q.prime()));
    Word &low = residues[i], &middle = residues[length + i], &high = residues[2 * length + i];

    // The coefficient is low + p (s + q t).
    const Word s = q.multiply(q.subtract(middle, q.reduce(low)), over_p_in_q);
    const Word s_in_r = r.multiply(r.subtract(high, r.reduce(low)), over_p_in_r);
    const Word t = r.multiply(r.subtract(s_in_r, r.reduce(s)), over_q_in_r);
    const std::uint64_t quotient = s + std::uint64_t{q.prime()} * t;
    const std::uint64_t units = low + quotient % limb_base * p.prime();
    const std::uint64_t rest = units / limb_base + quotient / limb_base * p.prime();
    low = units % limb_base;
    middle = rest % limb_base;
    high = rest / limb_base;
  });
}

// Adds up the overlapping coefficients, leaving each limb at most limb_base + 1: a carry is then 0 or 1.
void add_coefficients(const lm::buffer<Word>& parts, int length, const lm::buffer<Word>& limbs,
                      const lm::buffer<Carry>& of_groups) {
  const int count = int(limbs.size());
  lm::parallel_for(lm::nd_range{of_groups.size() * group_size, group_size}, [=](lm::item<1, group_size> it) {
    auto part = [&](int which, int i) { return i >= which ? parts[which * length + i - which] : 0; };
    auto column = [&](int i) { return part(0, i) + part(1, i) + part(2, i); };
    const int i = int(it.global_id());
    Word limb = 0;
    if (i < count) limbs[i] = limb = column(i) % limb_base + column(i - 1) / limb_base;
    const Carry of_group = it.reduce(carry_of(limb), join);
    if (it.local_id() == 0) of_groups[it.group_id()] = of_group;
  });
}

// Replaces each group's entry with that of all the groups below it.
void scan_groups(const lm::buffer<Carry>& of_groups) {
  const int count = int(of_groups.size()), run = (count + group_size - 1) / group_size;
  lm::parallel_for(lm::nd_range{group_size, group_size}, [=](lm::item<1, group_size> it) {
    const int first = it.local_id() * run, last = std::min(first + run, count);
    Carry of_run = Carry::passes;
    for (int i = first; i < last; ++i) of_run = join(of_run, of_groups[i]);
    Carry below = it.exclusive_scan(of_run, Carry::absorbs, join);
    for (int i = first; i < last; ++i) of_groups[i] = std::exchange(below, join(below, of_groups[i]));
  });
}

void apply_carries(const lm::buffer<Word>& limbs, const lm::buffer<Carry>& below_groups) {
  const int count = int(limbs.size());
  lm::parallel_for(lm::nd_range{below_groups.size() * group_size, group_size}, [=](lm::item<1, group_size> it) {
    const int i = int(it.global_id());
    const Word limb = i < count ? limbs[i] : 0;
    const Carry below = it.exclusive_scan(carry_of(limb), below_groups[it.group_id()], join);
    if (i < count) limbs[i] = (limb + (below == Carry::makes)) % limb_base;
  });
}

}  // namespace

void residues_to_limbs(const lm::buffer<Word>& residues, const lm::buffer<Word>& limbs) {
  const int length = int(residues.size()) / prime_count, count = int(limbs.size());
  const lm::buffer<Carry> of_groups((count + group_size - 1) / group_size, lm::uninitialized);
  combine_residues(residues, length, count);
  add_coefficients(residues, length, limbs, of_groups);
  scan_groups(of_groups);
  apply_carries(limbs, of_groups);
}

}  // namespace bigmul
