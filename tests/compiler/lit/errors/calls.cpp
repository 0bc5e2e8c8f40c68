// RUN: %verify_errors
#include <lambent/lambent.hpp>

#include <cstdlib>
#include <iostream>
#include <string>

namespace lm = lambent;
using Ints = std::vector<int>;

int inner(int x) {
  // expected-error@+1 {{'inner', called from a kernel, calls 'system', which works only on the host}}
  return x + std::system(nullptr);
}
int outer(int x) {
  return inner(x) + 1;  // expected-note {{'outer' calls 'inner' here}}
}
void chain(Ints& out) {
  lm::parallel_for(1, [&](int i) { out[i] = outer(i); });  // expected-note {{the kernel calls 'outer' here}}
}

void all_in_one_run(Ints& out) {
  lm::parallel_for(1, [&](int i) {
    Ints scratch(i + 1, 1);  // expected-error {{allocates memory (in 'std::vector::vector')}}
    out[i] = scratch[i / 2];
    std::cout << i;  // expected-error {{does input or output}}
    // expected-error@+1 {{calls 'rand', whose state is shared; give each item its own generator}}
    out[i] += std::rand();
    out[i] += int(out[i] * 1.1L);            // expected-error {{computes with long double}}
    asm volatile("rdtsc" ::: "eax", "edx");  // expected-error {{uses inline assembly}}
    out[i] += int(__builtin_ia32_rdtsc());   // expected-error {{processor-specific operation llvm.x86.rdtsc}}
  });
}

bool is_odd(unsigned n);
bool is_even(unsigned n) {
  return n == 0 || is_odd(n - 1);  // expected-note {{'is_even' calls 'is_odd' here}}
}
bool is_odd(unsigned n) {
  // expected-error@+1 {{calls 'is_even' recursively; rewrite the recursion as a loop}}
  return n != 0 && is_even(n - 1);
}
void recursion(Ints& out) {
  lm::parallel_for(1, [&](int i) { out[i] = is_even(i); });  // expected-note {{the kernel calls 'is_even' here}}
}

void catching(Ints& out) {
  lm::parallel_for(1, [&](int i) {
    try {
      // expected-error@+1 {{inside a try block that catches; catch lambent::kernel_error around the launch}}
      out.at(i) = 1;
    } catch (const std::exception&) {
      out[0] = 2;
    }
  });
}

thread_local int per_thread;

void storage(Ints& out) {
  lm::parallel_for(1, [&](int i) {
    out[i] = per_thread;  // expected-error {{uses the thread_local variable 'per_thread'}}
  });
  lm::parallel_for(1, [&](int i) {
    static const int first = out[0];  // expected-error {{static variable that is initialised at run time}}
    out[i] = first;
  });
  lm::parallel_for(1, [&](int i) {
    int* scratch = static_cast<int*>(__builtin_alloca(4 * i + 4));  // expected-error {{array of run-time size}}
    scratch[i] = 1;
    out[i] = scratch[i / 2];
  });
  lm::parallel_for(
      1, [&](int i) {  // expected-error {{has 1024 KiB of local variables in each item, and the limit is 512}}
        char scratch[1 << 20] = {};
        scratch[out[i]] = 1;
        out[i] = scratch[i] != 0;
      });
}

// An algorithm's own lambda is the library's, so the user's line still leads.
void through_transform(Ints& out) {
  lm::transform(out, out, [](int x) { return x + std::rand(); });  // expected-error {{the kernel calls 'rand'}}
}

void dead_code_is_no_error(Ints& out) {
  auto maybe_log = [](bool is_verbose, int x) {
    if (is_verbose) std::cout << std::to_string(x);
    return x;
  };
  lm::parallel_for(1, [&](int i) { out[i] = maybe_log(false, i); });
}

void nested_launches(std::vector<int>& out, const lambent::queue& queue) {
  lambent::parallel_for(1, [&](int) {
    lambent::parallel_for(4, [&](int i) { out[i] = 1; });  // expected-error {{starts a launch of its own}}
  });
  lambent::parallel_for(1, [&](int) {
    lambent::parallel_for(queue, 4, [&](int i) { out[i] = 1; });  // expected-error {{starts a launch of its own}}
  });
}
