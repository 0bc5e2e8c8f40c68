add_executable(cluster_mpi arrays.cpp errors.cpp)
target_compile_options(cluster_mpi PRIVATE -O1)
target_link_libraries(cluster_mpi PRIVATE lambent_test_main MPI::MPI_C)
set_target_properties(cluster_mpi PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
lambent_reuse_test_headers(cluster_mpi)
lambent_enable(cluster_mpi)

# Further arguments are variables to set.
function(test_on_ranks label count)
  set(name cluster_mpi.${label}.${count})
  add_test(NAME ${name} COMMAND ${PROJECT_SOURCE_DIR}/scripts/ranks ${count} $<TARGET_FILE:cluster_mpi> --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${ARGN}" LABELS mpi SKIP_RETURN_CODE 77 TIMEOUT 600)
endfunction()

foreach(count 1 2 3 4)
  test_on_ranks(cpu ${count} LAMBENT_DEVICE=cpu)
endforeach()
foreach(device cuda opencl host)
  test_on_ranks(${device} 3 LAMBENT_DEVICE=${device})
endforeach()
test_on_ranks(fake-opencl 2 LAMBENT_DEVICE=opencl LD_LIBRARY_PATH=${LAMBENT_FAKE_DRIVERS})
if(LAMBENT_HAS_CUDA)
  test_on_ranks(fake-cuda 4 LAMBENT_DEVICE=cuda LD_LIBRARY_PATH=${LAMBENT_FAKE_DRIVERS})
  test_on_ranks(fake-cuda-aware 3 LAMBENT_DEVICE=cuda LD_LIBRARY_PATH=${LAMBENT_FAKE_DRIVERS} LAMBENT_MPI_DEVICE_POINTERS=on)
endif()

file(GLOB_RECURSE headers ${PROJECT_SOURCE_DIR}/include/*.hpp)
list(TRANSFORM MPI_C_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE mpi_includes)
add_custom_command(OUTPUT mpi_without_plugin DEPENDS plain_compiler.cpp ${headers} lambent VERBATIM
  COMMAND ${LAMBENT_GXX} -std=c++20 -Wall -Wextra -Werror -I${PROJECT_SOURCE_DIR}/include ${mpi_includes}
          ${CMAKE_CURRENT_SOURCE_DIR}/plain_compiler.cpp $<TARGET_FILE:lambent> ${MPI_C_LIBRARIES}
          -Wl,-rpath,$<TARGET_FILE_DIR:lambent> -o mpi_without_plugin)
add_custom_target(mpi_plain_compiler ALL DEPENDS mpi_without_plugin)

add_executable(global_world global_world.cpp)
target_compile_options(global_world PRIVATE -O0)
target_link_libraries(global_world PRIVATE lambent MPI::MPI_C)
set_target_properties(global_world PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_test(NAME mpi.programs COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_programs.py -v)
set_tests_properties(mpi.programs PROPERTIES ENVIRONMENT LAMBENT_BUILD=${PROJECT_BINARY_DIR} LABELS mpi)
