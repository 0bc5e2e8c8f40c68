"""The `lambent` command, and the variables that choose a device."""

import json
import os
import shutil
import tempfile
import unittest

from support import BUILD, HERE, LAMBENT, LAMBENT_CXX, CommandTest, build, run

HAS_CUDA = os.environ["LAMBENT_HAS_CUDA"] == "ON"


class Usage(CommandTest):
    def test_help_and_version(self):
        self.assertRegex(self.succeeds(run(LAMBENT, "--help")), r"(?s)devices.*show")
        self.assertRegex(self.succeeds(run(LAMBENT, "--version")), r"^lambent \d+\.\d+\.\d+\n$")

    def test_bad_usage_is_refused(self):
        self.fails(run(LAMBENT), "devices")
        self.fails(run(LAMBENT, "device"), "device")
        self.fails(run(LAMBENT, "show"), "FILE")
        self.fails(run(LAMBENT, "show", LAMBENT, "--target=metal"), "ptx", "opencl")

    def test_the_runtime_is_small_and_needs_neither_llvm_nor_drivers(self):
        for binary in (LAMBENT, BUILD / "lib" / "liblambent.so"):
            self.assertNotRegex(self.succeeds(run("ldd", binary)), "libLLVM|libclang|libcuda|libOpenCL|libfmt")
        build("strip", "-o", self.folder / "stripped", BUILD / "lib" / "liblambent.so")
        self.assertLess((self.folder / "stripped").stat().st_size, 2_000_000)


class Devices(CommandTest):
    def survey(self, **variables):
        return json.loads(self.succeeds(run(LAMBENT, "devices", "--json", **variables)))

    def cpu(self, **variables):
        return next(device for device in self.survey(**variables)["devices"] if device["id"] == "cpu")

    def test_every_back_end_is_present_or_explained(self):
        survey = self.survey()
        text = self.succeeds(run(LAMBENT, "devices"))
        self.assertEqual(
            {x["backend"] for x in survey["devices"] + survey["absent"]}, {"cuda", "opencl", "cpu", "host"}
        )
        for device in survey["devices"]:
            self.assertIn(device["name"], text)
        for absence in survey["absent"]:
            self.assertIn(absence["fix"], text)

    def test_without_gpu_drivers_the_default_is_cpu(self):
        survey = self.survey(OCL_ICD_VENDORS=tempfile.mkdtemp(dir=self.folder), CUDA_VISIBLE_DEVICES="-1")
        self.assertEqual(survey["default"], "cpu")
        self.assertEqual([absence["backend"] for absence in survey["absent"]], ["cuda", "opencl"])

    def test_a_broken_driver_is_passed_over(self):
        vendors = self.folder / "vendors"
        vendors.mkdir()
        (vendors / "garbage.so").write_text("not a library")
        for name, library in enumerate(("libmissing.so", "", vendors / "garbage.so", "libm.so.6")):
            (vendors / f"{name}.icd").write_text(f"{library}\n")
        self.assertIn("no OpenCL driver", self.survey(OCL_ICD_VENDORS=vendors, LAMBENT_DEVICE="opencl")["error"])
        shutil.copy("/etc/OpenCL/vendors/pocl.icd", vendors)
        self.assertEqual(self.survey(OCL_ICD_VENDORS=vendors, LAMBENT_DEVICE="opencl")["default"], "opencl:0")
        for name in ("libcuda.so.1", "libOpenCL.so.1"):
            shutil.copy(vendors / "garbage.so", vendors / name)
        survey = self.survey(LD_LIBRARY_PATH=vendors)
        self.assertEqual(survey["default"], "cpu")
        self.assertIn("could not be loaded", survey["absent"][-1]["reason"])

    def test_the_first_present_preference_wins(self):
        self.assertEqual(self.survey(LAMBENT_DEVICE=" CUDA : 99 , Host,cpu")["default"], "host")
        self.assertEqual(self.survey(LAMBENT_DEVICE="OpenCL")["default"], "opencl:0")
        self.assertEqual(self.survey(LAMBENT_DEVICE=" ")["default"], self.survey()["default"])

    def test_an_absent_or_misspelt_preference_is_explained(self):
        self.assertRegex(self.survey(LAMBENT_DEVICE="cuda:99,opencl:99")["error"], r"(?s)cuda:99.*opencl:99")
        for value in ("cpu,opnecl", "cuda:x", "cuda:-1", "cuda:", "cpu:1"):
            self.assertRegex(self.survey(LAMBENT_DEVICE=value)["error"], "unknown device.*cuda:N, opencl")

    def test_cpu_settings(self):
        self.assertEqual(self.cpu(LAMBENT_THREADS=" 5 ")["compute_units"], 5)
        self.assertEqual(self.cpu(LAMBENT_CPU_ISA="Baseline ")["language_version"], "baseline")
        for value in ("0", "two", "1 2", "99999999999"):
            self.fails(run(LAMBENT, "devices", LAMBENT_THREADS=value), "LAMBENT_THREADS", "whole number")
        self.fails(run(LAMBENT, "devices", LAMBENT_CPU_ISA="avx3"), "'avx3'", "baseline, avx2, avx512")

    def test_a_memory_limit_is_read_as_people_type_it(self):
        for value in ("512M", " 512 mb", "0.5 GiB", "536870912"):
            sizes = {
                each["id"]: each["global_memory_bytes"] for each in self.survey(LAMBENT_MEMORY_LIMIT=value)["devices"]
            }
            self.assertEqual(sizes["opencl:0"], 512 << 20)
        for value in ("512", "half", "1,5G", "-1G", "2 gigs"):
            self.fails(run(LAMBENT, "devices", LAMBENT_MEMORY_LIMIT=value), "LAMBENT_MEMORY_LIMIT", "such as 512M")


class CompiledFiles(CommandTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.object, cls.archive, cls.program = (cls.folder / name for name in ("scale.o", "scale.a", "scale"))
        build(LAMBENT_CXX, "-O2", "-c", HERE / "programs" / "scale.cpp", "-o", cls.object)
        build("ar", "rc", cls.archive, cls.object)
        build(LAMBENT_CXX, "-s", cls.object, "-o", cls.program)

    def test_objects_archives_and_stripped_programs_show_their_kernels(self):
        for path in (self.object, self.archive, self.program):
            listing = self.succeeds(run(LAMBENT, "show", path))
            for word in ("scale.cpp:12", "table", "get_global_id"):
                self.assertIn(word, listing)
            self.assertEqual(".entry" in listing, HAS_CUDA)

    def test_a_target_narrows_the_listing(self):
        listing = self.succeeds(run(LAMBENT, "show", self.program, "--target=OpenCL"))
        self.assertIn("get_global_id", listing)
        self.assertNotIn(".entry", listing)
        ptx = run(LAMBENT, "show", self.program, "--target=ptx")
        if HAS_CUDA:
            self.assertIn(".entry", self.succeeds(ptx))
            self.assertNotIn("get_global_id", ptx.stdout)
        else:
            self.fails(ptx, "no PTX")

    def test_unusable_files_are_explained(self):
        self.fails(run(LAMBENT, "show", self.folder / "missing"), "missing", "No such file")
        self.fails(run(LAMBENT, "show", self.folder), "directory")
        self.fails(run(LAMBENT, "show", HERE / "programs" / "scale.cpp"), "not an object file")
        self.fails(run(LAMBENT, "show", BUILD / "lib" / "liblambent.so"), "no Lambent kernels")
        for path in (self.object, self.archive, self.program):
            whole = path.read_bytes()
            for length in (20, len(whole) // 2, len(whole) - 10):
                (self.folder / "cut").write_bytes(whole[:length])
                self.fails(run(LAMBENT, "show", self.folder / "cut"), "truncated")

    def test_another_listing_version_is_explained(self):
        magic = b"\x7fLAMBENT\x01\x02\x03\x00"
        (self.folder / "newer").write_bytes(self.object.read_bytes().replace(magic + b"\x04", magic + b"\x07"))
        self.fails(run(LAMBENT, "show", self.folder / "newer"), "format 7")

    def test_only_the_chosen_back_end_is_loaded(self):
        result = run(self.program, LAMBENT_DEVICE="cpu,opencl,cuda", LAMBENT_THREADS="3", LD_DEBUG="libs")
        self.assertEqual(self.succeeds(result), "cpu 13\n")
        self.assertIn("liblambent", result.stderr)
        self.assertNotRegex(result.stderr, "libOpenCL|libcuda")


if __name__ == "__main__":
    unittest.main()
