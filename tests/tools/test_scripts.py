"""The scripts, in a copy of the project whose package manager and build tool only record their calls."""

import os
import shutil
import unittest

from support import BUILD, LAMBENT, LLVM, ROOT, CommandTest, run

ECHO_PROGRAM = """
#include <iostream>
int main(int, char** argv) {
  std::cout << argv[1] << '|' << std::cin.rdbuf();
  return 42;
}
"""


def write_script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


class ScriptTest(CommandTest):
    def setUp(self):
        self.project = self.folder / self._testMethodName
        shutil.copytree(ROOT / "scripts", self.project / "scripts")
        self.log = self.project / "calls"
        self.log.touch()
        for tool in ("cmake", "apt-get", "sudo", "micromamba"):
            write_script(self.project / "tools" / tool, f'echo "{tool} $*" | tee -a "{self.log}"')
        write_script(self.project / "tools" / "id", 'echo "${TEST_USER:-0}"')

    def pretend(self, missing="", supported=True, conda=False):
        with open(self.project / "scripts" / "packages.sh", "a") as script:
            script.write(f'is_present() {{ [[ " {missing} " != *" $1 "* ]]; }}\n')
            script.write(f"can_install() {{ {str(supported).lower()}; }}\n")
            script.write(f"conda_tool() {{ {'echo micromamba' if conda else 'false'}; }}\n")

    def script(self, name, *arguments, **options):
        path = f"{self.project / 'tools'}:{os.environ['PATH']}"
        return run(self.project / "scripts" / name, *arguments, PATH=path, LAMBENT_LLVM=LLVM, **options)


class Build(ScriptTest):
    def test_nothing_is_installed_when_nothing_is_missing(self):
        self.pretend()
        self.succeeds(self.script("build"))
        self.assertNotIn("apt-get", self.log.read_text())
        self.assertRegex(self.log.read_text(), rf"(?s)-G Ninja.*clang\+\+-{LLVM}.*-DLAMBENT_TESTS=ON.*--target all")

    def test_the_plugin_and_runtime_need_no_test_packages(self):
        self.pretend(missing="libtbb-dev libgtest-dev libcli11-dev")
        self.succeeds(self.script("build", "lambent_plugin", "lambent"))
        self.assertRegex(self.log.read_text(), r"(?m)^apt-get install .*--no-install-recommends libtbb-dev$")
        self.assertIn("-DLAMBENT_COMMAND=OFF -DLAMBENT_TESTS=OFF", self.log.read_text())

    def test_other_users_install_through_sudo(self):
        self.pretend(missing="oclgrind")
        self.succeeds(self.script("build", TEST_USER="1000"))
        self.assertRegex(self.log.read_text(), r"(?m)^sudo .*apt-get install .* oclgrind$")

    def test_other_systems_get_a_list(self):
        self.pretend(missing=f"clang-{LLVM} oclgrind", supported=False)
        self.fails(self.script("build"), f"clang-{LLVM} oclgrind", "micromamba")
        self.assertEqual(self.log.read_text(), "")

    def test_without_apt_everything_comes_from_conda_forge(self):
        self.pretend(missing="libtbb-dev", supported=False, conda=True)
        self.succeeds(self.script("build", "lambent_plugin", "lambent"))
        wanted = rf"create .*--prefix {self.project}/build/conda .*conda-forge .*clangxx={LLVM} .*tbb-devel"
        self.assertRegex(self.log.read_text(), wanted)
        self.assertNotIn("apt-get", self.log.read_text())

    def test_without_root_likewise(self):
        self.pretend(missing="libtbb-dev", conda=True)
        write_script(self.project / "tools" / "sudo", "false")
        self.succeeds(self.script("build", "lambent", TEST_USER="1000"))
        self.assertIn("micromamba create", self.log.read_text())

    def test_an_unsupported_clang_is_refused(self):
        self.fails(run(self.project / "scripts" / "build", LAMBENT_LLVM="18"), "18", "19, 20, 21 or 22")


class Run(ScriptTest):
    def test_the_program_gets_the_arguments_input_output_and_status(self):
        self.pretend()
        (self.project / "build").mkdir()
        (self.project / "build" / "bin").symlink_to(BUILD / "bin")
        (self.folder / "my file.cpp").write_text(ECHO_PROGRAM)
        result = self.script("run", "my file.cpp", "two words", cwd=self.folder, stdin="typed")
        self.assertEqual((result.returncode, result.stdout), (42, "two words|typed"), result.stderr)
        self.assertIn("--target lambent_plugin lambent\n", self.log.read_text())

    def test_a_missing_file_is_reported_before_any_build(self):
        self.fails(self.script("run", "absent.cpp"), "absent.cpp")
        self.assertEqual(self.log.read_text(), "")


class TestGpu(ScriptTest):
    def test_results_are_counted_and_a_skip_is_no_pass(self):
        build = self.project / "build"
        write_script(build / "bin" / "lambent", """echo '"id": "opencl:0"'""")
        write_script(build / "examples" / "closure", '[ "$LAMBENT_DEVICE" = opencl ]')
        write_script(build / "tests" / "needs_opencl", '[ "$LAMBENT_DEVICE" = opencl ] || exit 77')
        write_script(build / "benchmarks" / "quick", "")
        self.assertTrue(self.succeeds(self.script("test-gpu")).endswith("3 passed, 0 failed, 2 skipped\n"))
        write_script(build / "tests" / "broken", "echo the reason; exit 1")
        result = self.script("test-gpu", build)
        self.fails(result)
        self.assertRegex(result.stdout, r"(?s)the reason.*3 passed, 2 failed, 2 skipped\n$")

    def test_a_pack_holds_what_its_programs_need(self):
        pack = self.project / "pack"
        self.succeeds(self.script("test-gpu", "--pack", pack, BUILD))
        self.assertTrue((pack / "tests" / "buffer_test").is_file())
        libraries = self.succeeds(run("ldd", pack / "bin" / LAMBENT.name, LD_LIBRARY_PATH=str(pack / "lib")))
        self.assertRegex(libraries, "liblambent.so.0 => .*/pack/lib/")
        self.assertRegex(libraries, "libtbb.so.* => .*/pack/lib/")


if __name__ == "__main__":
    unittest.main()
