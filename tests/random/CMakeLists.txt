add_custom_command(OUTPUT generated.cpp DEPENDS generate.py captures.py expressions.py statements.py VERBATIM
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/generate.py generated.cpp --count 15 --kept)
lambent_add_device_test(random_kernels ALWAYS_VECTORIZE SOURCES ${CMAKE_CURRENT_BINARY_DIR}/generated.cpp
  OPTIONS -O1 -w -ffp-contract=off)
target_include_directories(random_kernels PRIVATE .)
# Keeps the generated file from clang-tidy.
set_target_properties(random_kernels PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
