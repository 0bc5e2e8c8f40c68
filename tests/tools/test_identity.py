"""Each launch runs its own kernel, however the program is built, linked, loaded and named."""

import json
import shutil
import unittest

from support import HERE, LAMBENT, LAMBENT_CXX, CommandTest, build, run

SOURCES = HERE / "programs" / "identity"
RESULT = "412 934 16 2.5"
COMMA_LOCALE = 'LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\nEND LC_NUMERIC\n'


class Builds(CommandTest):
    @classmethod
    def compile(cls, name, source, *flags):
        build(LAMBENT_CXX, "-c", "-I", SOURCES, *flags, source, "-o", cls.folder / name)
        return cls.folder / name

    @classmethod
    def parts(cls, *flags):
        return [
            cls.compile(f"{part}.o", SOURCES / "part.cpp", f"-DPART={part}_part", f"-DSTEP={step}", *flags)
            for part, step in (("first", 1), ("second", 3))
        ]

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        # A name that would end a comment, a string or a JSON text, and that is not even UTF-8.
        cls.source = cls.folder / 'caf\udce9 "*\\" %s {0} ??'
        cls.source.mkdir()
        cls.main = cls.compile("main.o", shutil.copy(SOURCES / "main.cpp", cls.source), "-O1", "-ffunction-sections")
        cls.program = cls.folder / "program"
        build("ar", "rc", cls.folder / "parts.a", *cls.parts("-O2", "-ffunction-sections", "-fdata-sections"))
        build(LAMBENT_CXX, cls.main, cls.folder / "parts.a", "-Wl,--gc-sections", "-o", cls.program)

    def expect(self, output, *command, **variables):
        for device in ("cpu", "opencl", "host"):
            self.assertEqual(self.succeeds(run(*command, LAMBENT_DEVICE=device, **variables)), output, device)

    def test_look_alike_lambdas_differ_and_an_inline_kernel_is_kept_once(self):
        self.expect(RESULT, self.program)
        self.assertEqual(self.succeeds(run(LAMBENT, "show", self.program)).count("kernel kernel_common_"), 1)

    def test_link_time_optimisation_sanitizers_coverage_and_checks(self):
        for flags in (
            ("-O2", "-flto=thin", "-fprofile-instr-generate", "-fcoverage-mapping"),
            ("-O2", "-flto", "--check"),
            ("-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all", "--coverage"),
        ):
            with self.subTest(flags):
                program = self.folder / "variant"
                build(LAMBENT_CXX, *flags, "-fuse-ld=lld", self.main, *self.parts(*flags), "-o", program)
                self.expect(RESULT, program, LLVM_PROFILE_FILE=self.folder / "profile", ASAN_OPTIONS="detect_leaks=0")

    def test_libraries_take_each_other_s_addresses_and_not_their_kernels(self):
        libraries = [self.folder / name for name in ("five.so", "seven.so")]
        for library, step in zip(libraries, (5, 7), strict=True):
            build(
                LAMBENT_CXX,
                "-shared",
                "-fPIC",
                "-DPART=loaded_part",
                f"-DSTEP={step}",
                SOURCES / "part.cpp",
                "-o",
                library,
            )
        trace = self.folder / "loads.json"
        self.expect(RESULT + " 156 178" * 2, self.program, *libraries * 2, LAMBENT_TRACE=trace, LAMBENT_LOG="profile")

    def test_a_decimal_comma_and_a_strange_path_change_nothing(self):
        locale, trace = self.folder / "comma", self.folder / "trace.json"
        run("localedef", "--force", locale, stdin=COMMA_LOCALE)
        variables = {"LOCPATH": self.folder, "LC_ALL": "", "LC_NUMERIC": "comma"}
        self.expect(RESULT.replace(".", ","), self.program, LAMBENT_TRACE=trace, **variables)
        places = [event["args"].get("place", "") for event in json.loads(trace.read_text())]
        self.assertIn('caf\ufffd "*\\" %s {0} ??/main.cpp:', "".join(places))


if __name__ == "__main__":
    unittest.main()
