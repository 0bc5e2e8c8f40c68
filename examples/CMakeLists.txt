# Each example checks its own result, so it is a test too.
foreach(example mandelbrot)
  add_executable(example_${example} ${example}.cpp)
  set_target_properties(example_${example} PROPERTIES
    OUTPUT_NAME ${example} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
  lambent_enable(example_${example})
  add_test(NAME example.${example} COMMAND example_${example})
endforeach()
