# From the project's folder: rattler-build build --recipe conda/recipe.yaml --channel conda-forge
context:
  llvm: ${{ env.get("LAMBENT_LLVM", default="19") }}

package:
  name: lambent
  version: 0.1.0

source:
  path: ..

build:
  string: llvm${{ llvm }}_0
  script:
    - >-
      cmake -S . -B conda-build -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX="$PREFIX"
      -DCMAKE_C_COMPILER="$PREFIX/bin/clang" -DCMAKE_CXX_COMPILER="$PREFIX/bin/clang++"
      -DCMAKE_PREFIX_PATH="$PREFIX" -DCMAKE_IGNORE_PREFIX_PATH="/usr;/" -DCUDAToolkit_ROOT="$BUILD_PREFIX"
      -DLAMBENT_LLVM=${{ llvm }} -DLAMBENT_TESTS=OFF
    - cmake --build conda-build --target install

requirements:
  build:
    - cmake
    - ninja
    - patchelf
    - cuda-nvcc-tools 12.*
    - cuda-nvcc-dev_${{ target_platform }} 12.*
    - cuda-nvvm-tools 12.*
    - cuda-cudart-dev 12.*
    - cuda-nvrtc-dev 12.*
    - cuda-nvtx-dev 12.*
  # The plugin is built by the very Clang that will load it.
  host:
    - clangxx ${{ llvm }}.*
    - clangdev ${{ llvm }}.*
    - llvmdev ${{ llvm }}.*
    - llvm-tools ${{ llvm }}.*
    - gxx 14.*
    - sysroot_${{ target_platform }} 2.28.*
    - llvm-openmp
    - cli11
    - fmt
    - libboost-devel
    - libiconv
    - nlohmann_json
    - opencl-headers
    - tbb-devel
  run:
    - ${{ pin_compatible("clangxx", upper_bound="x.x.x") }}
    - gxx 14.*
    - llvm-openmp
    - ocl-icd
    - ocl-icd-system
    - tbb-devel

tests:
  - files:
      source:
        - examples/closure.cpp
    script:
      - lambent selftest cpu
      - lambent-c++ -O2 examples/closure.cpp -o closure
      - ./closure

about:
  summary: Ordinary C++ lambdas on CUDA, OpenCL and the CPU
