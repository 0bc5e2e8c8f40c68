# shellcheck shell=bash disable=SC2154
# Sourced by packages.sh: takes packages from conda-forge into the build folder. Its compiler sees none of the system's
# libraries, so once one package comes from there, all do. LAMBENT_PACKAGES=conda asks for that where apt would serve.

conda=$build/conda

conda_tool() { command -v micromamba || command -v mamba || command -v conda; }
uses_conda() { [ -d "$conda/conda-meta" ] || [ "${LAMBENT_PACKAGES:-}" = conda ]; }
enter_conda() { [[ $PATH == "$conda/bin:"* ]] || PATH=$conda/bin:$PATH; }

# Prints nothing for what conda-forge lacks, or has only with hundreds of other packages. Its tests are then skipped.
conda_names() {
  case $1 in
    clang-"$llvm") echo "clangxx=$llvm gxx=14" ;; # g++ brings libstdc++'s headers
    clangd-*) echo "clang-tools=$llvm" ;;
    lld-*) echo "lld=$llvm" ;;
    llvm-*-dev) echo "llvmdev=$llvm llvm-tools=$llvm" ;;
    llvm-*-tools) echo lit ;;
    libclang-rt-*-dev) echo "compiler-rt=$llvm" ;;
    libclang-*-dev) echo "clangdev=$llvm" ;;
    libomp-*-dev) echo llvm-openmp ;;
    libc++-*-dev) echo "libcxx-devel=$llvm" ;;
    ninja-build) echo ninja ;;
    python3 | python3-venv) echo python ;;
    libtbb-dev) echo tbb-devel ;;
    libboost-context-dev) echo libboost-devel ;;
    nlohmann-json3-dev) echo nlohmann_json ;;
    opencl-c-headers) echo opencl-headers ;;
    ocl-icd-libopencl1) echo ocl-icd ocl-icd-system ;; # the second shows it the system's drivers
    libeigen3-dev) echo eigen=3.4 ;;
    libxtensor-dev) echo xtensor=0.25 ;;
    g++ | openmpi-bin | libc++abi-*-dev | pocl-opencl-icd) ;;
    libstb-dev | librandom123-dev | libopencv-core-dev | oclgrind | dpkg-dev | file) ;;
    lib*-dev) local name=${1#lib} && echo "${name%-dev}" ;;
    *) echo "$1" ;;
  esac
}

# Usage: conda_install FOLDER PACKAGE[=VERSION]...
conda_install() {
  local folder=$1 tool package missing=() action=install
  shift
  for package; do
    compgen -G "$folder/conda-meta/${package%%=*}-[0-9]*.json" >/dev/null || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  tool=$(conda_tool) || { echo "Install micromamba, and run the command again: $folder lacks ${missing[*]}" >&2; return 1; }
  [ -d "$folder/conda-meta" ] || action=create
  echo "Installing ${missing[*]} from conda-forge into $folder" >&2
  "$tool" $action --yes --quiet --prefix "$folder" --override-channels --channel conda-forge "$@" >&2
}

need_from_conda() {
  local package names=()
  for package; do read -r -a names <<<"${names[*]} $(conda_names "$package")"; done
  conda_install "$conda" "${names[@]}"
  enter_conda
  # PoCL insists on an LLVM of its own.
  if [[ " $* " == *" pocl-opencl-icd "* ]] && ! is_present pocl-opencl-icd; then
    conda_install "$conda-pocl" pocl-cpu=6
    ln -sf "$conda-pocl/etc/OpenCL/vendors/pocl.icd" "$conda/etc/OpenCL/vendors/"
  fi
  # These are only headers, so the system's serve.
  for package in stb Random123; do
    if [ -d "/usr/include/$package" ] && [ -d "$conda/include" ]; then ln -sfn "/usr/include/$package" "$conda/include/"; fi
  done
}

! uses_conda || enter_conda
