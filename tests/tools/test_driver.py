"""lambent-c++'s own options."""

import os
import unittest

from support import CACHE, CLANG, HERE, LAMBENT, LAMBENT_CXX, LLVM, CommandTest, build, run

SCALE = HERE / "programs" / "scale.cpp"


class Dialects(CommandTest):
    def runs_everywhere(self, *flags):
        build(LAMBENT_CXX, "-O1", "-Wall", *flags, SCALE.with_name("dialects.cpp"), "-o", self.folder / "dialects")
        for device in ("cpu", "opencl", "host"):
            self.assertEqual(self.succeeds(run(self.folder / "dialects", LAMBENT_DEVICE=device)), "", device)

    def test_cpp23(self):
        self.runs_everywhere("-std=c++23")

    @unittest.skipUnless(CACHE["LAMBENT_LIBCXX"] == "ON", "the runtime for libc++ is not built")
    def test_libcxx(self):
        self.runs_everywhere("-stdlib=libc++", "-std=c++23")


class Targets(CommandTest):
    def compiled(self, targets):
        build(LAMBENT_CXX, "-O1", f"--targets={targets}", SCALE, "-o", self.folder / "scale")
        return self.folder / "scale"

    def test_only_the_named_code_is_made(self):
        program = self.compiled("CPU-baseline")
        self.assertNotRegex(self.succeeds(run(LAMBENT, "show", program)), r"\.entry|get_global_id")
        self.assertNotIn(".avx", self.succeeds(run("nm", program)))
        self.assertEqual(self.succeeds(run(program)), "cpu 13\n")
        self.assertEqual(self.succeeds(run(program, "host")), "host 13\n")
        self.fails(run(program, "opencl"), "unsupported_error", "opencl", "--targets")

    def test_the_default_device_is_among_them(self):
        program = self.compiled("opencl")
        self.assertEqual(self.succeeds(run(program)), "opencl:0 13\n")
        self.fails(run(program, "cpu"), "unsupported_error", "--targets")
        self.fails(run(program, OCL_ICD_VENDORS=str(self.folder / "none")), "--targets", "LAMBENT_DEVICE=host")

    def test_files_with_different_targets_keep_their_own_code(self):
        objects = {"without_plugin": "opencl", "with_plugin": "cpu, opencl"}
        for name, targets in objects.items():
            build(
                LAMBENT_CXX,
                "-c",
                f"--targets={targets}",
                f"-DFILL={name}",
                SCALE.with_name("fill.cpp"),
                "-o",
                self.folder / name,
            )
        symbols = [self.succeeds(run("nm", "-C", self.folder / name)) for name in objects]
        self.assertIn("detail_with_plugin_58::parallel_for", symbols[0])
        self.assertIn("detail_with_plugin_6::parallel_for", symbols[1])

    def test_a_misspelling_gets_the_choices(self):
        self.fails(run(LAMBENT_CXX, "--targets=cuda,opengl", SCALE), "'opengl'", "cpu-avx2")
        self.fails(run(LAMBENT_CXX, "--targets=", SCALE), "cpu-avx2")


class Flags(CommandTest):
    def test_a_value_is_not_taken_for_an_option_or_a_file(self):
        build(LAMBENT_CXX, "-O1", "--targets=cpu-baseline", SCALE, "-MD", "-MT", "-c", "-o", self.folder / "scale")
        self.assertEqual(self.succeeds(run(self.folder / "scale")), "cpu 13\n")
        self.fails(run(LAMBENT_CXX, "-o", self.folder / "nothing"), "no input files")
        self.fails(run(LAMBENT_CXX, SCALE, "-o"), "-o")


class GccFlags(CommandTest):
    def compile(self, source, *flags):
        options = (f"--gcc={os.environ['LAMBENT_GXX']}", "-Wall", "-Wextra", "-Werror", *flags)
        return run(LAMBENT_CXX, *options, "-c", "-xc++", "-", "-o", self.folder / "file.o", stdin=source)

    def test_those_that_clang_lacks_pass_in_silence_and_the_object_links(self):
        flags = "-fanalyzer -fconcepts-diagnostics-depth=2 -fgcse-sm -Wduplicated-cond -Werror=logical-op -mtune=intel"
        result = self.compile("int main() {}", *flags.split(), "-flto=auto", "--coverage", "-fopenmp", "-Ofast")
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        build(os.environ["LAMBENT_GXX"], self.folder / "file.o", "-o", self.folder / "program")

    def test_werror_holds_for_the_warnings_that_both_compilers_give(self):
        self.fails(self.compile("int main() { int unused; }"), "unused variable")
        self.succeeds(self.compile("int f(int x) { return [x] { return 1; }(); }"))

    def test_what_would_change_the_program_is_reported(self):
        self.fails(self.compile("", "-fsingle-precision-constant"), "-fsingle-precision-constant")


class Setup(CommandTest):
    def test_another_clang_gets_the_package_to_install(self):
        old = self.folder / "clang++"
        old.write_text("#!/bin/sh\necho 'Debian clang version 14.0.6'\n")
        old.chmod(0o755)
        self.fails(run(LAMBENT_CXX, SCALE, LAMBENT_CLANG=str(old)), "14.0.6", f"apt-get install clang-{LLVM}")
        self.fails(run(LAMBENT_CXX, SCALE, LAMBENT_CLANG="absent++"), "absent++", f"apt-get install clang-{LLVM}")

    def test_a_header_precompiled_without_the_plugin_is_refused(self):
        header, compiled = self.folder / "all.hpp", self.folder / "all.pch"
        header.write_text("#include <lambent/detail/launch.hpp>\n")
        include = LAMBENT_CXX.parent.parent / "include"
        build(CLANG, "-std=c++20", "-isystem", include, "-c", "-xc++-header", header, "-o", compiled)
        self.fails(run(LAMBENT_CXX, "-include-pch", compiled, "-c", "-o/dev/null", "-xc++", "-"), "precompiled header")

    def test_every_command_has_help_and_a_version(self):
        scripts = [[HERE.parent.parent / "scripts" / name] for name in ("build", "lint", "run", "test", "test-gpu")]
        subcommands = [[LAMBENT, name] for name in ("devices", "selftest", "show")]
        version = self.succeeds(run(LAMBENT, "--version")).split()[-1]
        for command in ([LAMBENT], [LAMBENT_CXX], *subcommands, *scripts):
            # The newest CLI11 prints that line without its label.
            self.assertRegex(self.succeeds(run(*command, "--help")), r"(?m)Usage|^lambent .*\[OPTIONS\]")
            self.assertEqual(self.succeeds(run(*command, "--version")).split()[-1], version)

    def test_selftest_passes_what_is_present_and_skips_the_rest(self):
        report = self.succeeds(run(LAMBENT, "selftest", OCL_ICD_VENDORS=str(self.folder / "none")))
        self.assertRegex(report, r"(?m)^cpu +passed +[\d.]+ GB/s +[\d.]+ us")
        self.assertRegex(report, r"(?m)^opencl +skipped: .*install")
        self.fails(run(LAMBENT, "selftest", "gpu"), "unknown device 'gpu'")


if __name__ == "__main__":
    unittest.main()
