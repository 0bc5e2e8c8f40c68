"""A kernel calls functions of other files, however those reach the link."""

import os
import shutil
import unittest

from support import BUILD, HERE, LAMBENT_CXX, CommandTest, build, run

GXX = os.environ["LAMBENT_GXX"]
SOURCES = HERE / "programs" / "other_files"
RESULT = "1035 1303 1100"
COARSE_RESULT = "1034 1302"


class OtherFiles(CommandTest):
    @classmethod
    def compile(cls, name, *flags, suffix=""):
        built = cls.folder / f"{name}{suffix}.o"
        build(LAMBENT_CXX, "-c", *flags, SOURCES / f"{name}.cpp", "-o", built)
        return built

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.main = cls.compile("main", "-O2", "--targets=cpu-baseline,opencl")
        cls.material = cls.compile("material", "-O0", "-g")
        cls.rounding = cls.compile("rounding", "-O2", "-fPIC")
        cls.program = cls.folder / "program"

    def link(self, *inputs, linker=LAMBENT_CXX):
        return run(linker, *inputs, "-o", self.program)

    def expect(self, output, *devices):
        for device in devices or ["cpu"]:
            self.assertIn(output, self.succeeds(run(self.program, LAMBENT_DEVICE=device)), device)

    def test_objects_work_on_every_device_and_the_program_keeps_no_bitcode(self):
        build(LAMBENT_CXX, self.main, self.material, self.rounding, "-o", self.program)
        self.expect(RESULT, "cpu", "opencl", "host")
        self.assertNotIn(b"LMBTCODE", self.program.read_bytes())

    def test_the_linkers_list_of_inputs_names_no_file_that_is_gone(self):
        inputs = self.folder / "inputs.d"
        self.succeeds(self.link(self.main, self.material, self.rounding, f"-Wl,--dependency-file={inputs}"))
        named = [line[:-1] for line in inputs.read_text().splitlines() if line.endswith(":")]
        self.assertIn(str(self.main), named)
        self.assertEqual([path for path in named if not os.path.exists(path)], [])

    def test_archives_work_with_each_linker_and_the_first_definition_wins(self):
        coarse = self.compile("rounding", "-DSTEP=10", suffix="_coarse")
        build("ar", "rc", self.folder / "libparts.a", self.material, self.rounding)
        build("ar", "rcT", self.folder / "thin.a", self.material, self.rounding)
        for linker in ("bfd", "gold", "lld"):
            with self.subTest(linker):
                flags = (f"-fuse-ld={linker}", "-Wl,--gc-sections", self.main)
                self.succeeds(self.link(*flags, coarse, "-L", self.folder, "-lparts"))
                self.expect(COARSE_RESULT)
                self.succeeds(self.link(*flags, self.folder / "thin.a"))
                self.expect(RESULT)

    def test_gxx_links_it_with_one_flag_and_says_what_it_lacks_without(self):
        inputs = (self.main, self.material, self.rounding, f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib", "-llambent")
        self.fails(self.link(*inputs, linker=GXX), "link with lambent-c++", "pkg-config")
        self.succeeds(self.link(f"-B{BUILD}/lib/lambent", *inputs, linker=GXX))
        self.expect(RESULT)

    def test_partial_links_shared_libraries_and_link_time_optimisation(self):
        build("ld", "-r", self.material, self.rounding, "-o", self.folder / "both.o")
        self.succeeds(self.link(self.main, self.folder / "both.o"))
        self.expect(RESULT)
        flags = ("-O2", "-flto=thin", "-fPIC", "-fuse-ld=lld", "--targets=cpu-baseline")
        sources = [SOURCES / name for name in ("main.cpp", "material.cpp", "rounding.cpp")]
        build(LAMBENT_CXX, *flags, "-shared", *sources, "-o", self.folder / "libwhole.so")
        self.succeeds(self.link("-L", self.folder, "-lwhole", "-Xlinker", "-rpath", "-Xlinker", self.folder))
        self.expect(RESULT)

    def test_checks_and_sanitizers_cover_the_other_files(self):
        flags = ("-O1", "--check", "-fsanitize=address,undefined", "--targets=cpu-baseline")
        result = self.link(*flags, *(SOURCES / name for name in ("main.cpp", "material.cpp", "rounding.cpp")))
        self.succeeds(result)
        self.assertIn("--check cannot test", result.stderr)
        self.assertEqual(self.succeeds(run(self.program, LAMBENT_DEVICE="cpu", ASAN_OPTIONS="detect_leaks=0")), RESULT)

    def test_a_missing_file_is_named_with_the_chain_of_calls(self):
        result = self.link(self.main, self.rounding)
        self.fails(result, "'load_of', called from a kernel", "no file of this link", "main.cpp:11")
        self.fails(result, "the kernel calls 'load_of' here", f"add {SOURCES}/material.cpp")
        self.assertNotIn("undefined reference", result.stderr)
        self.fails(self.link(self.main, self.material), "calls 'rounded'", "material.cpp:", "'load_of' calls 'weight'")

    def test_code_that_lambent_has_not_seen_is_named(self):
        foreign, shared = self.folder / "foreign.o", self.folder / "librounding.so"
        build(GXX, "-c", SOURCES / "rounding.cpp", "-o", foreign)
        self.fails(self.link(self.main, self.material, foreign), "foreign.o", "compile rounding.cpp with lambent-c++")
        build(LAMBENT_CXX, "-shared", self.rounding, "-o", shared)
        self.fails(self.link(self.main, self.material, shared), "shared library", "librounding.so")

    def test_what_no_device_can_run_is_reported_at_its_line(self):
        allocating = self.compile("rounding", "-DALLOCATES", suffix="_allocating")
        self.fails(self.link(self.main, self.material, allocating), "rounding.cpp:18", "allocates memory", "main.cpp:")

    def test_other_errors_of_the_linker_pass_through(self):
        self.fails(self.link(self.main, self.material, self.rounding, "-lnowhere"), "nowhere")
        self.fails(self.link(self.main, self.material, self.rounding, self.rounding), "multiple definition")

    def test_make_and_ccache_follow_a_change_of_the_function(self):
        project = self.folder / "make"
        shutil.copytree(SOURCES, project)
        (project / "Makefile").write_text("program: main.o material.o rounding.o\n\t$(CXX) $^ -o $@\n")
        make = ("make", "-C", project, f"CXX=ccache {LAMBENT_CXX}", "CXXFLAGS=-O1 --targets=cpu-baseline")
        self.program = project / "program"
        rounding = project / "rounding.cpp"
        original = rounding.read_text()
        for text, result in ((original, RESULT), ("#define STEP 10\n" + original, COARSE_RESULT), (original, RESULT)):
            rounding.write_text(text)
            self.succeeds(run(*make, CCACHE_DIR=self.folder / "cache"))
            self.expect(result)


if __name__ == "__main__":
    unittest.main()
