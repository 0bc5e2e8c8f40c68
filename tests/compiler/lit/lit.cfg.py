"""Tests of what the compiler prints and emits. None needs a device."""

import os

import lit.formats

# lit supplies `config` and `lit_config`.
# ruff: noqa: F821
parameters = lit_config.params

config.name = "lambent"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".cpp"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(parameters["build"], "lit")
config.environment["PATH"] = os.pathsep.join(
    [os.path.join(parameters["build"], "bin"), parameters["llvm"], config.environment["PATH"]]
)

# Every error that the file expects and no other, with and without optimisation and debug information.
verify = "lambent-c++ -Xclang -verify -ferror-limit=0 -c %s -o /dev/null"
config.substitutions.append(("%verify_errors", f"{verify} -O0 && {verify} -O3 -g"))
config.substitutions.insert(0, ("%compile", "lambent-c++ -c %s -o %t.o"))
# The IR of each kernel's general AVX-512 function.
avx512_only = r"sed -n '/^define.*\.avx512/{/\.guarded/d;:next;p;n;/^}/!b next}'"
config.substitutions.insert(0, ("%cpu_code", f"lambent-c++ -O0 -S -emit-llvm %s -o - | {avx512_only}"))
if parameters["ptxas"]:
    config.available_features.add("cuda")
