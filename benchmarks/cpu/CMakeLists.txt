# Each native peer is a module of its own, since two OpenMP runtimes cannot be linked into one program. A peer whose
# compiler is missing is left out, and the benchmark says so.
add_executable(versus_cpu_peers main.cpp lambdas.cpp)
set_target_properties(versus_cpu_peers PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/benchmarks)
find_package(fmt REQUIRED)
target_link_libraries(versus_cpu_peers PRIVATE fmt::fmt-header-only ${CMAKE_DL_LIBS})
lambent_enable(versus_cpu_peers SOURCES lambdas.cpp)

set(peers ${PROJECT_BINARY_DIR}/benchmarks/cpu_peers)
configure_file(peer.cl ${peers}/peer.cl COPYONLY)

function(add_native_peer name compiler)
  add_custom_command(OUTPUT ${peers}/${name}.so DEPENDS ${ARGN} items.hpp VERBATIM
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMAND ${compiler} -std=c++20 -Wall -Wextra -Werror -Wno-pass-failed -O3 -march=native -mprefer-vector-width=512
            -fno-math-errno -fopenmp -shared -fPIC ${ARGN} -o ${peers}/${name}.so)
  target_sources(versus_cpu_peers PRIVATE ${peers}/${name}.so)
endfunction()

find_program(LAMBENT_GXX g++)
find_program(LAMBENT_ISPC ispc)
find_library(LAMBENT_LIBOMP omp PATHS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH)
set(LAMBENT_ISPC_TARGET avx512skx-i32x16 CACHE STRING "What ISPC builds the benchmark's peer for")
if(LAMBENT_GXX)
  add_native_peer(g++ ${LAMBENT_GXX} openmp_peer.cpp)
endif()
if(LAMBENT_LIBOMP)
  add_native_peer(clang "${LAMBENT_CLANG};-fveclib=libmvec" openmp_peer.cpp)
endif()
if(LAMBENT_GXX AND LAMBENT_ISPC)
  add_custom_command(OUTPUT peer.o DEPENDS peer.ispc VERBATIM
    COMMAND ${LAMBENT_ISPC} -O3 --pic --wno-perf --target=${LAMBENT_ISPC_TARGET} ${CMAKE_CURRENT_SOURCE_DIR}/peer.ispc -o peer.o)
  add_native_peer(ispc ${LAMBENT_GXX} ispc_peer.cpp ${CMAKE_CURRENT_BINARY_DIR}/peer.o)
endif()
