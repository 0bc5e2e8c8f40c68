add_subdirectory(cpu)

add_library(lambent_ten_kernels OBJECT ten_kernels.cpp)
lambent_enable(lambent_ten_kernels)

if(LAMBENT_HAS_CUDA AND CUDAToolkit_NVCC_EXECUTABLE)
  set(LAMBENT_NVCC_ARCH sm_90 CACHE STRING "The card that nvcc builds the benchmarks' peer for")
  add_custom_command(OUTPUT nvcc_peer.o DEPENDS nvcc_peer.cu nvcc_peer.hpp nvcc_memory.hpp kernels.hpp VERBATIM
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++17 -O3 -arch=${LAMBENT_NVCC_ARCH} -Xcompiler -fPIC
            -c ${CMAKE_CURRENT_SOURCE_DIR}/nvcc_peer.cu -o nvcc_peer.o)
  add_library(nvcc_peer STATIC nvcc_peer.o)
  set_target_properties(nvcc_peer PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(nvcc_peer PUBLIC CUDA::cudart_static)
  foreach(name versus_nvcc launch_costs)
    add_executable(${name} ${name}.cpp)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/benchmarks)
    target_link_libraries(${name} PRIVATE nvcc_peer)
    lambent_enable(${name})
  endforeach()
endif()

foreach(name overlap write_back beyond_one_device heat_versus_mpi)
  add_executable(${name} ${name}.cpp)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/benchmarks)
  lambent_enable(${name})
endforeach()
target_link_libraries(heat_versus_mpi PRIVATE MPI::MPI_C)

add_subdirectory(algorithms)
add_subdirectory(checks)
add_subdirectory(matrices)
add_subdirectory(naive)
add_subdirectory(residency)
add_subdirectory(updates)
