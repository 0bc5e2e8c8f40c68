add_executable(resident_arrays choice.cpp heat.cpp host_code.cpp main.cpp pointers.cpp solver.cpp solvers.cpp sparse_matrix.cpp)
set_target_properties(resident_arrays PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/benchmarks)
lambent_enable(resident_arrays)

# Each copy keeps its own instances of the standard library's templates.
function(add_host_jobs name)
  add_custom_command(OUTPUT ${name}.o DEPENDS host_jobs.cpp host_jobs.hpp lambent_plugin VERBATIM
    COMMAND ${ARGN} -std=c++20 -O2 -fPIE -Wall -Wextra -Werror -c ${CMAKE_CURRENT_SOURCE_DIR}/host_jobs.cpp -o ${name}.o
    COMMAND ${CMAKE_OBJCOPY} --keep-global-symbol=${name} --remove-section=.group ${name}.o)
  target_sources(resident_arrays PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
endfunction()
add_host_jobs(checked_jobs ${PROJECT_BINARY_DIR}/bin/lambent-c++)
add_host_jobs(plain_jobs ${LLVM_TOOLS_BINARY_DIR}/clang++)

if(LAMBENT_HAS_CUDA AND CUDAToolkit_NVCC_EXECUTABLE)
  add_custom_command(OUTPUT nvcc_solver.o DEPENDS nvcc_solver.cu problem.hpp VERBATIM
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++17 -O3 -arch=${LAMBENT_NVCC_ARCH} --extended-lambda -Xcompiler -fPIC
            -c ${CMAKE_CURRENT_SOURCE_DIR}/nvcc_solver.cu -o nvcc_solver.o)
  target_sources(resident_arrays PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/nvcc_solver.o)
  target_compile_definitions(resident_arrays PRIVATE LAMBENT_HAS_NVCC)
  target_link_libraries(resident_arrays PRIVATE CUDA::cudart_static)
endif()
