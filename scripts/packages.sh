# shellcheck shell=bash
# Sourced by the other scripts: `need PACKAGE...` installs those of the named Debian packages that are missing.

llvm_prefix() {
  local compiler
  compiler=$(command -v clang++-19) || return 1
  dirname "$(dirname "$(readlink -f "$compiler")")"
}

has_command() { command -v "$1" >/dev/null; }
has_header() { [ -e "/usr/include/$1" ] || [ -e "/usr/local/include/$1" ]; }
has_llvm_file() { [ -e "$(llvm_prefix)/$1" ]; }
has_library() { [[ $(PATH=$PATH:/sbin:/usr/sbin ldconfig -p) == *"$1"* ]]; }

# Looks for what a package provides, which works on any distribution and accepts copies installed in other ways.
is_present() {
  case $1 in
    clang-19) has_command clang++-19 ;;
    ninja-build) has_command ninja ;;
    llvm-19-dev) has_llvm_file include/llvm/IR/Module.h ;;
    libclang-19-dev) has_llvm_file include/clang/AST/AST.h ;;
    llvm-19-tools) has_llvm_file bin/FileCheck ;;
    libclang-rt-19-dev) has_llvm_file lib/clang/19/include/sanitizer/tsan_interface.h ;;
    libomp-19-dev) has_llvm_file lib/clang/19/include/omp.h ;;
    libtbb-dev) has_header oneapi/tbb.h ;;
    libfmt-dev) has_header fmt/format.h ;;
    opencl-c-headers) has_header CL/cl.h ;;
    libcli11-dev) has_header CLI/CLI.hpp ;;
    nlohmann-json3-dev) has_header nlohmann/json.hpp ;;
    libstb-dev) has_header stb/stb_image_write.h ;;
    libboost-context-dev) has_header boost/context/fiber.hpp && has_library libboost_context.so ;;
    libclblast-dev) has_header clblast.h ;;
    dpkg-dev) has_command dpkg-shlibdeps || ! has_command dpkg ;;
    libopenmpi-dev) has_command mpicc ;;
    openmpi-bin) has_command mpirun ;;
    libgmp-dev) has_header gmpxx.h ;;
    libgtest-dev) has_header gtest/gtest.h ;;
    libgmock-dev) has_header gmock/gmock.h ;;
    libeigen3-dev) has_header eigen3/Eigen/Core ;;
    libglm-dev) has_header glm/glm.hpp ;;
    librandom123-dev) has_header Random123/philox.h ;;
    librapidcheck-dev) has_header rapidcheck.h ;;
    ocl-icd-libopencl1) has_library libOpenCL.so.1 ;;
    pocl-opencl-icd) [ -e /etc/OpenCL/vendors/pocl.icd ] ;;
    python3-venv) python3 -c 'import ensurepip' 2>/dev/null ;;
    *) has_command "$1" ;;
  esac
}

can_install() {
  # shellcheck source=/dev/null
  case $(. /etc/os-release 2>/dev/null && echo "${ID:-} ${VERSION_ID:-}") in
    'debian 12' | 'debian 13' | 'ubuntu 24.04') return 0 ;;
    *) return 1 ;;
  esac
}

need() {
  local package missing=() as_root=()
  for package; do is_present "$package" || missing+=("$package"); done
  [ ${#missing[@]} -gt 0 ] || return 0

  if ! can_install; then
    echo "Lambent installs packages only on Debian 12 and 13 and Ubuntu 24.04. Install this system's equivalents of" \
      "these, and run the command again: ${missing[*]}" >&2
    return 1
  fi
  if [ "$(id -u)" -ne 0 ]; then
    if ! has_command sudo; then
      echo "Packages are missing, and there is no sudo. As root, run: apt-get install ${missing[*]}" >&2
      return 1
    fi
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}" >&2
  # One unreachable source makes the update fail, though the packages may all come from the others.
  "${as_root[@]}" apt-get update -qq >&2 || echo "Not every package list could be updated; going on" >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}
