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
test_example(nbody 300)
test_example(matrix_product 70)
test_example(convolution ${CMAKE_CURRENT_SOURCE_DIR}/gradient.jpg convolution-DEVICE.png sharpen)
test_example(bigmul --digits 20000 --other-digits 7001)


lambent_add_device_test(larger_examples SOURCES bigmul.cpp OPTIONS -O0)
target_link_libraries(larger_examples PRIVATE bigmul_kernels ${LAMBENT_GMP})
