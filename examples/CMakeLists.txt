find_library(LAMBENT_GMP gmp REQUIRED)

function(add_example name)
  add_executable(example_${name} ${ARGN})
  set_target_properties(example_${name} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
endfunction()

foreach(name closure local_struct raw_vector_add black_scholes mandelbrot game_of_life nbody matrix_product sgemm
    attention convolution convolution_layer trails wavefront)
  add_example(${name} ${name}.cpp)
  lambent_enable(example_${name})
endforeach()

add_example(path_tracer path_tracer/main.cpp)
lambent_enable(example_path_tracer)

find_library(LAMBENT_CLBLAST clblast REQUIRED)
add_example(with_clblast with_clblast.cpp)
target_link_libraries(example_with_clblast PRIVATE ${LAMBENT_CLBLAST})
lambent_enable(example_with_clblast)
if(LAMBENT_HAS_CUDA AND TARGET CUDA::cublas)
  add_example(with_cublas with_cublas.cpp)
  target_link_libraries(example_with_cublas PRIVATE CUDA::cublas)
  lambent_enable(example_with_cublas)
endif()

# In the larger examples, only the files that hold kernels go through lambent-c++.
add_library(bigmul_kernels STATIC bigmul/carries.cpp bigmul/matrices.cpp bigmul/multiply.cpp bigmul/transform.cpp)
lambent_enable(bigmul_kernels)
add_example(bigmul bigmul/main.cpp)
target_link_libraries(example_bigmul PRIVATE bigmul_kernels ${LAMBENT_GMP})

add_library(mior_kernels STATIC mior/model.cpp mior/serial.cpp mior/simulation.cpp)
lambent_enable(mior_kernels SOURCES mior/simulation.cpp)
add_library(mior_interface STATIC mior/options.cpp mior/picture.cpp)
add_example(mior mior/main.cpp)
target_link_libraries(example_mior PRIVATE mior_kernels mior_interface)

add_example(mior_mpi mior/main_mpi.cpp)
target_link_libraries(example_mior_mpi PRIVATE mior_kernels mior_interface MPI::MPI_C)
add_example(heat_mpi heat_mpi/main.cpp)
target_link_libraries(example_heat_mpi PRIVATE MPI::MPI_C)
lambent_enable(example_heat_mpi)

# CLI11 is slow to optimise, and runs once.
set_source_files_properties(bigmul/main.cpp mior/options.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_subdirectory(tests)
