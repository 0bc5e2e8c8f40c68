find_program(LAMBENT_GXX g++ REQUIRED)

add_executable(shared_updates main.cpp)
set_target_properties(shared_updates PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/benchmarks)
lambent_enable(shared_updates SOURCES main.cpp)

function(add_update_peer source)
  add_custom_command(OUTPUT ${source}.o DEPENDS ${source} peers.hpp VERBATIM
    COMMAND ${ARGN} -c ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${source}.o)
  target_sources(shared_updates PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${source}.o)
endfunction()

add_update_peer(openmp_peer.cpp ${LAMBENT_GXX} -std=c++20 -Wall -Wextra -Werror -O3 -fopenmp -fPIC)
target_link_libraries(shared_updates PRIVATE -l:libgomp.so.1)
if(LAMBENT_HAS_CUDA AND CUDAToolkit_NVCC_EXECUTABLE)
  add_update_peer(cuda_peer.cu ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++17 -O3 -arch=${LAMBENT_NVCC_ARCH} -Xcompiler -fPIC)
  target_compile_definitions(shared_updates PRIVATE LAMBENT_HAS_CUB)
  target_link_libraries(shared_updates PRIVATE CUDA::cudart_static)
endif()
