"""The headers under g++, which has no plugin."""

import os
import unittest

from support import BUILD, HERE, LAMBENT_CXX, ROOT, CommandTest, build, run

GXX = (os.environ["LAMBENT_GXX"], "-std=c++20", "-I", ROOT / "include")
WARNINGS = ("-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror")
RUNTIME = ("-L", BUILD / "lib", f"-Wl,-rpath,{BUILD / 'lib'}", "-llambent")
PROGRAMS = HERE / "programs"


class WithoutThePlugin(CommandTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.program = cls.folder / "scale"
        build(*GXX, *WARNINGS, "-O2", PROGRAMS / "scale.cpp", "-o", cls.program, *RUNTIME)

    def test_the_default_choice_runs_on_host_with_one_warning(self):
        result = run(self.program)
        self.assertTrue(self.succeeds(result).endswith(" 13\n"))
        self.assertRegex(result.stderr, r"^lambent: .*scale.cpp:\d+: warning: .*lambent-c\+\+.*\n$")

    def test_host_needs_no_warning(self):
        for result in (run(self.program, "host"), run(self.program, LAMBENT_DEVICE="host")):
            self.assertEqual((self.succeeds(result), result.stderr), ("host 13\n", ""))

    def test_another_named_device_is_refused(self):
        self.fails(run(self.program, "cpu"), "unsupported_error", "cpu", "lambent-c++")
        self.fails(run(self.program, LAMBENT_DEVICE="cpu"), "unsupported_error", "cpu")

    def test_gdb_stops_on_a_line_inside_a_kernel(self):
        source, program = HERE.parent / "packaging" / "project", self.folder / "debugged"
        build(*GXX, "-g", source / "main.cpp", source / "kernels.cpp", "-o", program, *RUNTIME)
        line = (source / "kernels.cpp").read_text().split("= multiple_of(i)")[0].count("\n") + 1
        commands = (f"-ex=break kernels.cpp:{line} if i == 3", "-ex=run", "-ex=print multiples._M_impl._M_start[i - 1]")
        self.assertIn("$1 = 6", self.succeeds(run("gdb", "-batch", "-nx", *commands, program)))

    def test_one_program_may_mix_both_kinds_of_file(self):
        plain, kernel, program = (self.folder / name for name in ("plain.o", "kernel.o", "mixed"))
        build(*GXX, "-c", "-DFILL=without_plugin", PROGRAMS / "fill.cpp", "-o", plain)
        build(LAMBENT_CXX, "-c", "-DFILL=with_plugin", PROGRAMS / "fill.cpp", "-o", kernel)
        build(*GXX, PROGRAMS / "mixed.cpp", plain, kernel, "-o", program, *RUNTIME)
        self.assertEqual(self.succeeds(run(program)), "321\n")


class Headers(CommandTest):
    def check(self, source):
        mpi = [f"-isystem{folder}" for folder in run("mpicc", "--showme:incdirs").stdout.split()]
        return run(*GXX, *WARNINGS, "-isystem/usr/include/eigen3", *mpi, "-fsyntax-only", "-xc++", "-", stdin=source)

    def test_each_public_header_stands_alone(self):
        for header in sorted((ROOT / "include" / "lambent").glob("*.hpp")):
            self.succeeds(self.check(f"#include <lambent/{header.name}>"))

    def test_misuse_gets_one_plain_message(self):
        cases = {
            "lambent::parallel_for(4, [](float) {});": "must be an integer or auto",
            "lambent::parallel_for(4, [](int, int) {});": "one index for each dimension",
            "lambent::parallel_for(lambent::range{4, 4}, [](int) {});": "one index for each dimension",
            "lambent::parallel_for(4, [](int&) {});": "by value or by const reference",
            "void body(int); lambent::parallel_for(4, body);": "call a function from a lambda",
            "lambent::buffer<std::string> names(4);": "trivially destructible",
        }
        for statement, message in cases.items():
            with self.subTest(statement):
                result = self.check(f"#include <lambent/lambent.hpp>\nint main() {{ {statement} }}")
                self.fails(result, message)
                self.assertEqual(result.stderr.count("error:"), 1, result.stderr)


if __name__ == "__main__":
    unittest.main()
