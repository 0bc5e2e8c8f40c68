// RUN: %compile -O2 -S -emit-llvm -fverify-intermediate-code && FileCheck %s < %t.o
// RUN: %compile -O0 -S -emit-llvm && FileCheck %s --check-prefix=PLAIN < %t.o
// PLAIN-NOT: lambent.check

void other_file();

// A walk has one check for all its bytes, and is still vectorised.
// CHECK-LABEL: define {{.*}}scale_and_call
// CHECK: vector.body:
// CHECK-NOT: lambent.check
// CHECK: fmul <4 x float>
// CHECK-NOT: lambent.check
// CHECK: br i1 {{.*}} label %vector.body
extern "C" void scale_and_call(float* numbers, int count) {
  for (int i = 0; i < count; ++i) numbers[i] *= 2;
  other_file();
}

[[gnu::target_clones("avx2", "default")]] int with_versions(const int* numbers) { return numbers[0]; }

// To take the address of a function with versions would crash link-time optimisation.
// CHECK-LABEL: define {{.*}}call_versions
// CHECK: @lambent.check(ptr null,
extern "C" int call_versions(const int* numbers) { return with_versions(numbers) + 1; }
