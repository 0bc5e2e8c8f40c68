find_program(LAMBENT_GXX g++ REQUIRED)
find_package(fmt REQUIRED)

add_library(naive_lambdas OBJECT lambdas.cpp)
lambent_enable(naive_lambdas)

function(add_naive_benchmark name main peer)
  add_executable(${name} ${main} $<TARGET_OBJECTS:naive_lambdas> ${CMAKE_CURRENT_BINARY_DIR}/${peer})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/benchmarks)
  target_link_libraries(${name} PRIVATE fmt::fmt-header-only ${ARGN})
  lambent_enable(${name})
endfunction()

add_custom_command(OUTPUT openmp_peer.o DEPENDS openmp_peer.cpp kernels.hpp cases.hpp VERBATIM
  COMMAND ${LAMBENT_GXX} -std=c++20 -Wall -Wextra -Werror -O3 -march=native -fno-math-errno -fopenmp -fPIC
          -c ${CMAKE_CURRENT_SOURCE_DIR}/openmp_peer.cpp -o openmp_peer.o)
add_naive_benchmark(naive_kernels on_cpu.cpp openmp_peer.o -l:libgomp.so.1 ${CMAKE_DL_LIBS})

if(LAMBENT_HAS_CUDA AND CUDAToolkit_NVCC_EXECUTABLE AND TARGET CUDA::cublas AND TARGET CUDA::cusparse)
  add_custom_command(OUTPUT cuda_peers.o DEPENDS cuda_peers.cu cuda_peers.hpp kernels.hpp cases.hpp ../nvcc_memory.hpp VERBATIM
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++20 -O3 -arch=${LAMBENT_NVCC_ARCH} --extended-lambda
            --expt-relaxed-constexpr -Xcompiler -fPIC -c ${CMAKE_CURRENT_SOURCE_DIR}/cuda_peers.cu -o cuda_peers.o)
  add_naive_benchmark(naive_on_gpu on_gpu.cpp cuda_peers.o nvcc_peer CUDA::cublas CUDA::cusparse)
  set_target_properties(naive_on_gpu PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
