"""An installation that has been moved, as users' builds meet it."""

import os
import shutil
import unittest

from support import BUILD, CLANG, ROOT, run
from user_project import GXX, ProjectTest, manual

FIND = manual("find_package").splitlines()[0]


class Installed(ProjectTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        run("cmake", "--install", BUILD, "--prefix", cls.folder / "first").check_returncode()
        cls.prefix = (cls.folder / "first").rename(cls.folder / "moved prefix")
        cls.find_it = f"-DCMAKE_PREFIX_PATH={cls.prefix}"
        cls.variables = {
            "PATH": f"{cls.prefix / 'bin'}:{os.environ['PATH']}",
            "PKG_CONFIG_PATH": str(cls.prefix / "lib" / "pkgconfig"),
        }

    def shell(self, commands):
        return self.succeeds(run("bash", "-ec", commands, cwd=self.source, **self.variables))

    def test_no_file_names_the_checkout(self):
        self.assertEqual(run("grep", "-rlIF", "-e", ROOT, "-e", BUILD, self.prefix).stdout, "")
        for program in ("bin/lambent", "lib/liblambent.so"):
            libraries = self.succeeds(run("ldd", self.prefix / program))
            self.assertNotIn(str(BUILD), libraries.replace(str(BUILD / "conda"), "conda"))
        self.assertIn("passed", self.succeeds(run(self.prefix / "bin" / "lambent", "selftest", "cpu")))

    def test_make_follows_headers_and_the_plugin(self):
        self.configure(FIND, self.find_it, generator="Unix Makefiles")
        self.make("solver")
        self.expect_on_cpu(self.binary / "solver", "12 from g++")
        self.assertNotIn("Building", self.make("solver"))
        header = self.source / "kernels.hpp"
        header.write_text(header.read_text().replace("3", "5"))
        self.make("solver")
        self.expect_on_cpu(self.binary / "solver", "20 from g++")
        (self.prefix / "lib" / "lambent-plugin.so").touch()
        self.assertRegex(self.make("solver"), r"^[^\n]*Building[^\n]*kernels.cpp.o\n[^\n]*Linking")

    def test_ninja_with_ccache_and_clangd(self):
        cache = {"CCACHE_DIR": str(self.folder / "cache"), "CCACHE_SLOPPINESS": "pch_defines,time_macros"}
        # GNU ld does not quote the spaces in its own list of dependencies.
        settings = ("CXX_COMPILER_LAUNCHER=ccache", "BUILD_TYPE=Release", "LINK_DEPENDS_USE_LINKER=OFF")
        self.configure(FIND, self.find_it, "--no-warn-unused-cli", *(f"-DCMAKE_{each}" for each in settings))
        self.make("solver", "whole", **cache)
        self.expect_on_cpu(self.binary / "solver", "12 from g++")
        self.expect_on_cpu(self.binary / "whole", "12 from lambent-c++")
        self.assertIn("no work to do", self.make("solver", "whole"))

        def hits_of_a_rebuild():
            self.succeeds(run("ccache", "--zero-stats", **cache))
            (self.source / "kernels.cpp").touch()
            self.make("solver", **cache)
            counts = dict(line.split() for line in self.succeeds(run("ccache", "--print-stats", **cache)).splitlines())
            return int(counts["direct_cache_hit"]) + int(counts["preprocessed_cache_hit"])

        self.assertEqual(hits_of_a_rebuild(), 1)
        (self.prefix / "lib" / "lambent-plugin.so").touch()
        self.assertEqual(hits_of_a_rebuild(), 0)

        (self.source / ".clangd").write_text(manual("CompileFlags"))
        check = (
            f"--check={self.source / 'kernels.cpp'}",
            f"--compile-commands-dir={self.binary}",
            "--check-locations=0",
        )
        self.succeeds(run(CLANG.with_name("clangd"), *check))

    def test_a_kernel_follows_a_function_in_another_library(self):
        self.configure(FIND, self.find_it, "-DCMAKE_BUILD_TYPE=Release")
        self.make("split")
        self.expect_on_cpu(self.binary / "split", "28 from g++")
        function = self.source / "factor.cpp"
        function.write_text(function.read_text().replace("7", "9"))
        self.make("split")
        self.expect_on_cpu(self.binary / "split", "36 from g++")

    def test_a_project_that_uses_clang(self):
        self.configure(FIND, self.find_it, "-DCMAKE_CXX_FLAGS=-w", compiler=CLANG)
        self.make("solver")
        self.expect_on_cpu(self.binary / "solver", "12 from clang++")

    def test_the_manuals_two_lines_and_a_misspelt_source(self):
        self.copy_project()
        start = "cmake_minimum_required(VERSION 3.25)\nproject(user CXX)\nadd_executable(solver main.cpp kernels.cpp)\n"
        configure = ("cmake", "-S", self.source, "-B", self.binary, "-G", "Ninja", self.find_it)
        (self.source / "CMakeLists.txt").write_text(start + manual("find_package").replace("kernels", "kernel"))
        self.fails(run(*configure, CXX=GXX), "kernel.cpp", "sources")
        (self.source / "CMakeLists.txt").write_text(start + manual("find_package"))
        self.succeeds(run(*configure))
        self.make("solver")
        self.expect_on_cpu(self.binary / "solver", "12 from g++")

    def test_pkg_config_and_shipping(self):
        self.copy_project()
        (self.source / "Makefile").write_text(manual("pkg-config"))
        self.shell("make CXXFLAGS='-O2 -fipa-pta -Wlogical-op -Werror'")
        self.expect_on_cpu(self.source / "solver", "12 from g++", LD_LIBRARY_PATH=str(self.prefix / "lib"))

        self.shell(manual("$ORIGIN"))
        shipped = shutil.move(self.source / "ship", self.folder / "elsewhere")
        hidden = self.prefix.rename(self.folder / "hidden")
        self.addCleanup(hidden.rename, self.prefix)
        self.expect_on_cpu(shipped / "solver", "12 from lambent-c++")
        for library in ("liblambent", "libtbb", "libboost_context"):
            self.assertRegex(self.succeeds(run("ldd", shipped / "solver")), rf"{library}\S* => .*/elsewhere/")


if __name__ == "__main__":
    unittest.main()
