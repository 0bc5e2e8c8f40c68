# shellcheck shell=bash disable=SC2154
# Sourced by the other scripts, after they have set `root`. Sets `build`, the build folder, and `llvm`, the version of
# Clang and LLVM. `need PACKAGE...` installs those of the named Debian packages that are missing: with apt where it can,
# and otherwise their equivalents from conda-forge.

build=${LAMBENT_BUILD:-$root/build}

llvm_prefix() {
  local compiler
  compiler=$(command -v "clang-${1:-$llvm}") || return 1
  dirname "$(dirname "$(readlink -f "$compiler")")"
}

# The version that was asked for, or the build folder's, or the newest that has its headers, or the one to install.
choose_llvm() {
  local version=${LAMBENT_LLVM:-$(sed -n 's/^LAMBENT_LLVM:STRING=//p' "$build/CMakeCache.txt" 2>/dev/null)}
  [ -n "$version" ] || for version in 22 21 20 19; do
    [ ! -e "$(llvm_prefix "$version")/include/clang/AST/AST.h" ] || break
  done
  case $version in
    19 | 20 | 21 | 22) llvm=$version ;;
    *) echo "LAMBENT_LLVM is $version, but Lambent needs Clang and LLVM 19, 20, 21 or 22" >&2 && return 2 ;;
  esac
}

has_command() { command -v "$1" >/dev/null; }
has_header() { [ -e "/usr/include/$1" ] || [ -e "/usr/local/include/$1" ]; }
has_llvm_file() { [ -e "$(llvm_prefix)/$1" ]; }
has_library() { [[ $(PATH=$PATH:/sbin:/usr/sbin ldconfig -p) == *"$1"* ]]; }

# Looks for what a package provides, which works on any distribution and accepts copies installed in other ways.
is_present() {
  case $1 in
    clang-"$llvm") has_command "clang++-$llvm" ;;
    ninja-build) has_command ninja ;;
    llvm-*-dev) has_llvm_file include/llvm/IR/Module.h ;;
    libclang-rt-*-dev) has_llvm_file "lib/clang/$llvm/include/sanitizer/tsan_interface.h" ;;
    libclang-*-dev) has_llvm_file include/clang/AST/AST.h ;;
    llvm-*-tools) has_llvm_file bin/FileCheck ;;
    libomp-*-dev) has_llvm_file "lib/clang/$llvm/include/omp.h" ;;
    libc++-*-dev) has_llvm_file include/c++/v1/vector ;;
    libc++abi-*-dev) has_llvm_file lib/libc++abi.so ;;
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
    libopencv-core-dev) has_header opencv4/opencv2/core/mat.hpp ;;
    libxtensor-dev) has_header xtensor/xarray.hpp ;;
    libarmadillo-dev) has_header armadillo ;;
    g++-aarch64-linux-gnu) has_command aarch64-linux-gnu-g++ ;;
    qemu-user) has_command qemu-aarch64 ;;
    libclc-15) [ -e /usr/lib/clc/spirv64-mesa3d-.spv ] ;;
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

has_root() { [ "$(id -u)" -eq 0 ] || { has_command sudo && sudo -v 2>/dev/null; }; }

install_with_apt() {
  local as_root=()
  [ "$(id -u)" -eq 0 ] || as_root=(sudo)
  echo "Installing $*" >&2
  # One unreachable source makes the update fail, though the packages may all come from the others.
  "${as_root[@]}" apt-get update -qq >&2 || echo "Not every package list could be updated; going on" >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >&2
}

need() {
  local package missing=()
  if uses_conda; then need_from_conda "$@"; return; fi
  for package; do is_present "$package" || missing+=("$package"); done
  [ ${#missing[@]} -gt 0 ] || return 0

  if can_install && has_root; then
    install_with_apt "${missing[@]}"
  elif conda_tool >/dev/null; then
    need_from_conda "$@"
  elif can_install; then
    echo "Packages are missing. Install micromamba, which needs no root, and run the command again;" \
      "or run as root: apt-get install ${missing[*]}" >&2
    return 1
  else
    echo "Lambent uses apt only on Debian 12 and 13 and Ubuntu 24.04. Install micromamba, or this system's equivalents" \
      "of these, and run the command again: ${missing[*]}" >&2
    return 1
  fi
}

# shellcheck source=scripts/conda.sh
. "$root/scripts/conda.sh"
choose_llvm
