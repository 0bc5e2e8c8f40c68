function(generate file)
  add_custom_command(OUTPUT ${file} DEPENDS generate.py captures.py expressions.py nests.py statements.py updates.py
    VERBATIM COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/generate.py ${file} ${ARGN})
endfunction()

generate(generated.cpp --count 15 --kept)
generate(pointers.cpp --first 1000000 --count 10)
generate(nests.cpp --first 2000000 --count 20)
lambent_add_device_test(random_kernels ALWAYS_VECTORIZE
  SOURCES ${CMAKE_CURRENT_BINARY_DIR}/generated.cpp ${CMAKE_CURRENT_BINARY_DIR}/pointers.cpp
  OPTIONS -O1 -w -ffp-contract=off)
target_include_directories(random_kernels PRIVATE .)
lambent_add_device_test(random_nests ALWAYS_VECTORIZE SOURCES ${CMAKE_CURRENT_BINARY_DIR}/nests.cpp
  OPTIONS -O1 -w -ffp-contract=off)
target_include_directories(random_nests PRIVATE .)

generate(kept.cpp --count 0 --kept)
lambent_add_device_test(random_kernels_checked CHECK SOURCES ${CMAKE_CURRENT_BINARY_DIR}/kept.cpp
  OPTIONS -O1 -w -ffp-contract=off)
target_include_directories(random_kernels_checked PRIVATE .)

# Keeps the generated files from clang-tidy.
set_target_properties(random_kernels random_nests random_kernels_checked PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
