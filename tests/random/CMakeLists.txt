add_custom_command(OUTPUT generated.cpp DEPENDS generate.py captures.py expressions.py statements.py updates.py
  VERBATIM
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/generate.py generated.cpp --count 15 --kept)
add_custom_command(OUTPUT pointers.cpp DEPENDS generate.py captures.py expressions.py statements.py updates.py
  VERBATIM
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/generate.py pointers.cpp --first 1000000 --count 10)
lambent_add_device_test(random_kernels ALWAYS_VECTORIZE
  SOURCES ${CMAKE_CURRENT_BINARY_DIR}/generated.cpp ${CMAKE_CURRENT_BINARY_DIR}/pointers.cpp
  OPTIONS -O1 -w -ffp-contract=off)
target_include_directories(random_kernels PRIVATE .)

add_custom_command(OUTPUT kept.cpp DEPENDS generate.py VERBATIM
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/generate.py kept.cpp --count 0 --kept)
lambent_add_device_test(random_kernels_checked CHECK SOURCES ${CMAKE_CURRENT_BINARY_DIR}/kept.cpp
  OPTIONS -O1 -w -ffp-contract=off)
target_include_directories(random_kernels_checked PRIVATE .)

# Keeps the generated files from clang-tidy.
set_target_properties(random_kernels random_kernels_checked PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
