find_program(LAMBENT_GXX g++ REQUIRED)
find_package(fmt REQUIRED)

add_custom_command(OUTPUT openmp_peer.o DEPENDS openmp_peer.cpp kernels.hpp cases.hpp VERBATIM
  COMMAND ${LAMBENT_GXX} -std=c++20 -Wall -Wextra -Werror -O3 -march=native -fno-math-errno -fopenmp -fPIC
          -c ${CMAKE_CURRENT_SOURCE_DIR}/openmp_peer.cpp -o openmp_peer.o)
add_executable(naive_kernels main.cpp lambdas.cpp ${CMAKE_CURRENT_BINARY_DIR}/openmp_peer.o)
set_target_properties(naive_kernels PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/benchmarks)
target_link_libraries(naive_kernels PRIVATE fmt::fmt-header-only -l:libgomp.so.1 ${CMAKE_DL_LIBS})
lambent_enable(naive_kernels SOURCES lambdas.cpp)
