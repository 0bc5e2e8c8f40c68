"""--openmp, --stdpar and --report, on whole programs that never mention Lambent."""

import os
import unittest

from samples import find_sample
from support import LAMBENT_CXX, CommandTest, build, run

SQUARES = """#include <stdio.h>
#include <stdlib.h>
int main(int count, char**) {
  static double x[50000];
  double sum = 0;
  #pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < 50000; ++i) {
    x[i] = i % 10;
    sum += x[i] * x[i];
    if (count == 2 && i == 777) {
      fprintf(stderr, "bad cell %d\\n", i);
      exit(3);
    }
    if (count == 3 && i == 5) fprintf(stderr, "odd cell %d\\n", i);
  }
  printf("%g\\n", sum);
}
"""


class Offloading(CommandTest):
    def compile(self, source, *flags):
        (self.folder / "main.cpp").write_text(source)
        options = ("-O2", "--targets=cpu-baseline", *flags)
        return run(LAMBENT_CXX, *options, "main.cpp", "-o", "program", cwd=self.folder)

    def start(self, *arguments):
        variables = {"LAMBENT_DEVICE": "cpu", "LAMBENT_LOG": "launches", "OMP_NUM_THREADS": "3"}
        return run(self.folder / "program", *arguments, **variables)

    def test_every_standard_builds_with_no_warning_of_ours(self):
        for flags in (["-std=c++11", "-O0", "-g"], ["-std=gnu++14"], ["-std=c++17", "--check"]):
            result = self.compile(
                SQUARES, "--openmp", "-Werror", "-Wall", "-Wextra", "-Wshadow", "-Wconversion", *flags
            )
            self.assertEqual((result.returncode, result.stderr), (0, ""))
            result = self.start()
            self.assertEqual(result.stdout, "1.425e+06\n")
            self.assertIn("main.cpp:6: launch 50000 items on cpu", result.stderr)
        self.assertIn("not compiled as C++11", self.compile(SQUARES, "--openmp", "--report", "-std=c++98").stderr)
        self.assertEqual(self.start().stdout, "1.425e+06\n")

    def test_an_item_complains_and_ends_the_program_as_it_would_on_a_thread(self):
        self.succeeds(self.compile(SQUARES, "--openmp"))
        result = self.start("1")
        self.assertEqual((result.returncode, result.stdout, result.stderr.count("bad cell 777")), (3, "", 1))
        result = self.start("1", "2")
        self.assertEqual((result.returncode, result.stderr.count("odd cell 5")), (0, 1))
        self.assertIn("launch 50000 items", result.stderr)

    def test_the_librarys_own_string_functions_see_what_a_kernel_wrote(self):
        source = """#include <cstdio>
#include <string>
int main(int count, char**) {
  std::string text(50000, 'a'), copy;
  #pragma omp parallel for
  for (int i = 0; i < 50000; ++i) text[i] += count;
  copy = text;
  std::printf("%c\\n", copy[777]);
}
"""
        self.succeeds(self.compile(source, "--openmp", "-std=c++17", "--targets=opencl"))
        result = run(self.folder / "program", LAMBENT_DEVICE="opencl", LAMBENT_LOG="launches")
        self.assertEqual(result.stdout, "b\n")
        self.assertIn("launch 50000 items on opencl", result.stderr)

    def test_one_item_finds_the_bounds_of_a_table_that_all_look_up_alike(self):
        source = """#include <stdio.h>
__attribute__((noinline)) void add(const int* table, const int* kind, int* out, int count) {
  #pragma omp parallel for
  for (int i = 0; i < 1000; ++i) {
    int sums[2] = {i, 0};
    for (int k = 0; k < count; ++k) sums[k % 2] += table[kind[k]];
    out[i] = sums[0] + sums[1];
  }
}
int main(int count, char**) {
  int table[] = {1, 20, 300}, kind[] = {2, 0, 2}, out[1000];
  add(table, kind, out, count + 2);
  printf("%d\\n", out[999]);
}
"""
        self.succeeds(self.compile(source, "--openmp", "--targets=opencl"))
        result = run(self.folder / "program", LAMBENT_DEVICE="opencl", LAMBENT_LOG="launches", OMP_NUM_THREADS="2")
        self.assertEqual(result.stdout, "1600\n")
        self.assertIn("dry run of one item", result.stderr)

    def test_mistakes_and_warnings_come_once(self):
        source = "void f(int* x) {\n#pragma omp parallel for\nfor (int i = 0; i < 9; ++i) { int unused; x[i] = %s; }\n}"
        self.assertEqual(self.compile(source % "1", "--openmp", "-Wall", "-c").stderr.count("warning: unused"), 1)
        result = self.compile(source % "missing", "--openmp", "-c")
        self.fails(result, "undeclared identifier 'missing'")
        self.assertEqual(result.stderr, self.compile(source % "missing", "-fopenmp", "-c").stderr)

    def test_a_loop_whose_copy_does_not_compile_keeps_its_threads(self):
        source = """int main(int count, char**) {
          int cells[count];
          cells[0] = 0;
          #pragma omp parallel for reduction(+ : cells)
          for (int i = 0; i < 9; ++i) ++cells[0];
          return cells[0];
        }"""
        self.assertIn("stay on the host's threads", self.compile(source, "--openmp", "--report").stderr)
        self.assertEqual(self.start().returncode, 9)

    def test_a_directive_may_stand_in_another_file_than_its_loop(self):
        (self.folder / "parallel.h").write_text("#pragma omp parallel for reduction(+ : sum)")
        source = (
            'int main() {\nint sum = 0;\n#include "parallel.h"\nfor (int i = 0; i < 9; ++i) sum += i;\nreturn sum; }'
        )
        self.assertIn("becomes a kernel", self.compile(source, "--openmp", "--report").stderr)
        self.assertEqual(self.start().returncode, 36)

    def test_the_link_decides_on_calls_of_other_files(self):
        source = """int twice(int), next_number();
        int main() {
          int sum = 0;
          #pragma omp parallel for reduction(+ : sum)
          for (int i = 0; i < 10; ++i) sum += twice(i);
          #pragma omp parallel for reduction(+ : sum)
          for (int i = 0; i < 7; ++i) sum += next_number();
          return sum;
        }"""
        (self.folder / "twice.cpp").write_text("int twice(int x) { return 2 * x; }")
        (self.folder / "foreign.cpp").write_text("int next_number() { return 1; }")
        build(os.environ["LAMBENT_GXX"], "-c", self.folder / "foreign.cpp", "-o", self.folder / "foreign.o")
        result = self.compile(source, "--openmp", "--report", "twice.cpp", "foreign.o")
        self.assertRegex(result.stderr, "main.cpp:6:.* stays on the host's threads after all: .*next_number")
        result = self.start()
        self.assertEqual((result.returncode, result.stderr.count("launch 10 items")), (97, 1))
        self.assertNotIn("launch 7", result.stderr)

    def test_the_report_names_each_call(self):
        source = """#include <algorithm>
        #include <execution>
        #include <vector>
        int main() {
          std::vector<int> x(100);
          std::fill(std::execution::par, x.begin(), x.end(), 2);
          std::for_each(std::execution::par, x.begin(), x.end(), [](int& each) { each += std::vector<int>(each).size(); });
          return x[99];
        }"""
        report = self.compile(source, "--stdpar", "--report", "-std=c++17").stderr
        self.assertRegex(report, "main.cpp:6:.*this call becomes kernels")
        self.assertRegex(report, "main.cpp:7:.*stays with the standard library: .*allocates memory")
        self.assertEqual(self.start().returncode, 4)
        self.assertEqual(self.compile(source, "--stdpar").stderr, "")

    def test_the_manuals_programs_do_as_it_says(self):
        source = find_sample("openmp.md", "int main").code
        report = self.compile(source, "--openmp", "--report", "-fno-caret-diagnostics").stderr
        self.assertEqual(report.replace("main.cpp", "plate.cpp"), find_sample("openmp.md", "remark").code)
        before, _, after = source.replace("#pragma omp critical", "").rpartition("parallel for")
        report = self.compile(before + "parallel for reduction(max : change)" + after, "--openmp", "--report").stderr
        self.assertEqual((report.count("becomes a kernel"), self.start().stdout), (2, "0.1210\n"))

        report = self.compile(find_sample("stdpar.md", "int main").code, "--stdpar", "--report").stderr
        self.assertEqual((report.count("becomes kernels"), self.start().stdout), (2, "9e+06\n"))

    def test_a_gcc_project_has_its_threads_on_one_runtime(self):
        count = "int %s() {\nint n = 0;\n#pragma omp parallel reduction(+ : n)\n++n;\nreturn n; }\n"
        (self.folder / "ours.cpp").write_text(count % "ours")
        (self.folder / "theirs.cpp").write_text(
            count % "theirs" + "int ours(); int main() { return ours() * theirs(); }"
        )
        gxx, objects = os.environ["LAMBENT_GXX"], [self.folder / "ours.o", self.folder / "theirs.cpp"]
        build(LAMBENT_CXX, f"--gcc={gxx}", "-fopenmp", "-c", self.folder / "ours.cpp", "-o", objects[0])
        build(gxx, "-fopenmp", f"-B{LAMBENT_CXX.parent.parent}/lib/lambent", *objects, "-o", self.folder / "program")
        self.assertEqual(self.start().returncode, 9)
        libraries = run("ldd", self.folder / "program").stdout
        self.assertEqual(("libomp" in libraries, "libgomp" in libraries), (True, False))

    def test_a_gcc_file_that_clang_refuses_under_openmp_still_builds(self):
        source = "struct P { int a, b; };\nvoid f(P p) {\nauto [a, b] = p;\n#pragma omp parallel\na = b;\n}"
        result = self.compile(source, "--gcc", "-fopenmp", "-c")
        self.assertEqual(result.returncode, 0)
        self.assertIn("OpenMP is off for this file", result.stderr)


if __name__ == "__main__":
    unittest.main()
