// Loaded at run time, so that the project builds without it.
#pragma once

#include "cases.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <functional>

namespace naive {

// Null if it is not installed.
inline void* openblas() {
  static void* const library = [] {
    setenv("OPENBLAS_THREAD_TIMEOUT", "22", /*replace=*/0);  // its threads would spin on through the next turn
    return dlopen("libopenblas.so.0", RTLD_NOW | RTLD_LOCAL);
  }();
  return library;
}

template <class T>
std::function<void()> call_of(Library call, const Operands<T>& operands) {
  if (call == Library::none || call == Library::sparse || openblas() == nullptr) return nullptr;
  constexpr int row_major = 101, plain = 111, transposed = 112;
  constexpr bool is_float = sizeof(T) == sizeof(float);
  using Gemm = void(int, int, int, int, int, int, T, const T*, int, const T*, int, T, T*, int);
  using Gemv = void(int, int, int, int, T, const T*, int, const T*, int, T, T*, int);
  auto* gemm = reinterpret_cast<Gemm*>(dlsym(openblas(), is_float ? "cblas_sgemm" : "cblas_dgemm"));
  auto* gemv = reinterpret_cast<Gemv*>(dlsym(openblas(), is_float ? "cblas_sgemv" : "cblas_dgemv"));
  const int n = operands.n;
  const T *a = operands.a.data(), *b = operands.b.data();
  T* out = operands.out.data();
  if (call == Library::rows || call == Library::columns)
    return [=] { gemv(row_major, call == Library::rows ? plain : transposed, n, n, 1, a, n, b, 1, 0, out, 1); };
  return [=] {
    gemm(row_major, call == Library::transposed_product ? transposed : plain,
         call == Library::product_by_transposed ? transposed : plain, n, n, n, 1, a, n, b, n, 0, out, n);
  };
}

}  // namespace naive
