# Finds Clang and LLVM 19, and the CUDA toolkit if there is one.

find_package(LLVM 19.1 REQUIRED CONFIG HINTS /usr/lib/llvm-19)
find_program(LAMBENT_CLANG clang++ PATHS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)

option(LAMBENT_CUDA "Build the CUDA back end when a toolkit is found" ON)
set(LAMBENT_HAS_CUDA OFF)
if(LAMBENT_CUDA)
  find_package(CUDAToolkit QUIET)
endif()
if(CUDAToolkit_FOUND)
  find_file(LAMBENT_LIBDEVICE libdevice.10.bc
    HINTS ${CUDAToolkit_LIBRARY_ROOT} ${CUDAToolkit_BIN_DIR}/.. /usr/lib/nvidia-cuda-toolkit
    PATH_SUFFIXES nvvm/libdevice libdevice)
  find_program(LAMBENT_PTXAS ptxas HINTS ${CUDAToolkit_BIN_DIR})
  if(LAMBENT_LIBDEVICE)
    set(LAMBENT_HAS_CUDA ON)
  endif()
endif()
if(LAMBENT_HAS_CUDA)
  message(STATUS "Lambent: CUDA back end from toolkit ${CUDAToolkit_VERSION}")
else()
  message(STATUS "Lambent: no CUDA toolkit, so no CUDA back end; NVIDIA cards run through OpenCL")
endif()
