# Each example checks its own result, so running it is a test.
function(test_example name)
  foreach(device cuda opencl cpu host)
    string(REPLACE DEVICE ${device} arguments "${ARGN}")
    add_test(NAME example.${name}.${device} COMMAND example_${name} ${arguments})
    set_tests_properties(example.${name}.${device} PROPERTIES ENVIRONMENT LAMBENT_DEVICE=${device} LABELS examples)
  endforeach()
  set_tests_properties(example.${name}.cuda PROPERTIES SKIP_REGULAR_EXPRESSION "no device that LAMBENT_DEVICE names")
endfunction()

test_example(closure)
test_example(local_struct 40001)
test_example(black_scholes 10001)
test_example(mandelbrot mandelbrot-DEVICE.png)
test_example(game_of_life 67)
test_example(nbody 300)
test_example(matrix_product 70)
test_example(sgemm 1)
test_example(convolution ${CMAKE_CURRENT_SOURCE_DIR}/gradient.jpg convolution-DEVICE.png sharpen)
test_example(path_tracer 1)
test_example(bigmul --digits 20000 --other-digits 7001)
test_example(mior --worlds 8 --colonies 10 60 --deposits 100 400 --check)

# A correct program with many barriers and jumps draws no report, and keeps its result.
add_executable(example_checked_mior ../mior/main.cpp ../mior/simulation.cpp ../mior/model.cpp ../mior/serial.cpp)
set_target_properties(example_checked_mior PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(example_checked_mior PRIVATE mior_interface)
lambent_enable(example_checked_mior CHECK SOURCES ../mior/simulation.cpp)
test_example(checked_mior --worlds 2 --colonies 10 60 --deposits 60 200 --check)

add_test(NAME example.with_clblast COMMAND example_with_clblast 64)
# PoCL would take half a minute to optimise CLBlast's kernels.
set_tests_properties(example.with_clblast PROPERTIES LABELS examples ENVIRONMENT POCL_EXTRA_BUILD_FLAGS=-cl-opt-disable)
if(TARGET example_with_cublas)
  add_test(NAME example.with_cublas COMMAND example_with_cublas)
  set_tests_properties(example.with_cublas PROPERTIES LABELS examples SKIP_REGULAR_EXPRESSION "no device that")
endif()

find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME example.commands COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_commands.py -v)
set_tests_properties(example.commands PROPERTIES ENVIRONMENT LAMBENT_BUILD=${PROJECT_BINARY_DIR} LABELS examples)

lambent_add_device_test(larger_examples SOURCES bigmul.cpp mior.cpp OPTIONS -O0)
target_link_libraries(larger_examples PRIVATE bigmul_kernels mior_kernels ${LAMBENT_GMP})
