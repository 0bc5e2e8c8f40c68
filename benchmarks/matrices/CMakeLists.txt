find_package(fmt REQUIRED)

function(add_matrix_benchmark name)
  add_executable(${name} EXCLUDE_FROM_ALL ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/benchmarks)
  target_link_libraries(${name} PRIVATE fmt::fmt-header-only ${CMAKE_DL_LIBS})
  lambent_enable(${name})
endfunction()

add_matrix_benchmark(matmul_on_cpu on_cpu.cpp)

if(LAMBENT_HAS_CUDA AND CUDAToolkit_NVCC_EXECUTABLE AND TARGET CUDA::cublas)
  add_custom_command(OUTPUT cublas_peers.o DEPENDS cublas_peers.cu cublas_peers.hpp VERBATIM
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++20 -O3 -arch=${LAMBENT_NVCC_ARCH} -Xcompiler -fPIC
            -c ${CMAKE_CURRENT_SOURCE_DIR}/cublas_peers.cu -o cublas_peers.o)
  add_matrix_benchmark(matmul_on_gpu on_gpu.cpp ${CMAKE_CURRENT_BINARY_DIR}/cublas_peers.o)
  target_link_libraries(matmul_on_gpu PRIVATE nvcc_peer CUDA::cublas)
endif()
