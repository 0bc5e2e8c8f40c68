lambent_add_device_test(half_and_vec SOURCES bfloat16.cpp half_conversions.cpp half_arithmetic.cpp vec.cpp)
# Linking with -ffast-math also sets the processor to flush denormals to zero.
lambent_add_device_test(half_fast_math SOURCES bfloat16.cpp half_conversions.cpp OPTIONS -ffast-math)
target_link_options(half_fast_math PRIVATE -ffast-math)

find_program(LAMBENT_GXX g++ REQUIRED)
add_test(NAME half_and_vec.gxx COMMAND ${LAMBENT_GXX} -std=c++20 -Wall -Wextra -Wpedantic -Werror -fsyntax-only
  -I${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR}/constant_expressions.cpp)
target_sources(half_and_vec PRIVATE constant_expressions.cpp)
