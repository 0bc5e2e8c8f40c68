# The peers take minutes to compile, so this is built only on request: scripts/build versus_libraries
find_program(LAMBENT_GXX g++ REQUIRED)
find_library(LAMBENT_OPENCL_LOADER NAMES OpenCL libOpenCL.so.1 REQUIRED)
find_package(TBB REQUIRED CONFIG)

function(add_peer source)
  add_custom_command(OUTPUT ${source}.o DEPENDS ${source} jobs.hpp VERBATIM
    COMMAND ${ARGN} -c ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${source}.o)
  target_sources(versus_libraries PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${source}.o)
endfunction()

add_executable(versus_libraries EXCLUDE_FROM_ALL main.cpp lambent_jobs.cpp)
set_target_properties(versus_libraries PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/benchmarks)
target_link_libraries(versus_libraries PRIVATE TBB::tbb ${LAMBENT_OPENCL_LOADER})
lambent_enable(versus_libraries SOURCES lambent_jobs.cpp)

set(LAMBENT_PEER_ARCH native CACHE STRING "The processor that g++ builds the standard algorithms for")
add_peer(standard_jobs.cpp ${LAMBENT_GXX} -std=c++17 -O3 -march=${LAMBENT_PEER_ARCH} -fopenmp-simd -fPIC)
add_peer(boost_compute_jobs.cpp ${LAMBENT_GXX} -std=c++17 -O1 -w -fPIC)
if(LAMBENT_HAS_CUDA AND CUDAToolkit_NVCC_EXECUTABLE AND TARGET CUDA::cublas)
  add_peer(cub_jobs.cu ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++17 -O3 -arch=${LAMBENT_NVCC_ARCH} -Xcompiler -fPIC)
  target_compile_definitions(versus_libraries PRIVATE LAMBENT_HAS_CUB)
  target_link_libraries(versus_libraries PRIVATE CUDA::cudart_static CUDA::cublas)
endif()
