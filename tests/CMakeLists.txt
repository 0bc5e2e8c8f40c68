find_package(GTest REQUIRED CONFIG)
include(${PROJECT_SOURCE_DIR}/cmake/device_test.cmake)

add_library(lambent_test_main STATIC support/main.cpp)
target_include_directories(lambent_test_main PUBLIC .)
target_link_libraries(lambent_test_main PUBLIC lambent GTest::gtest GTest::gmock)

add_subdirectory(algorithms)
add_subdirectory(compiler)
add_subdirectory(kernels)
add_subdirectory(runtime)
add_subdirectory(tools)
add_subdirectory(value_types)
