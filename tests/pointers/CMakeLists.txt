set(sources arrays.cpp standard_types.cpp tables.cpp)
lambent_add_device_test(pointers_test SOURCES ${sources} repeated.cpp scratch.cpp)
lambent_register_on_fake_devices(pointers_test)
lambent_add_device_test(pointers_unoptimized SOURCES ${sources} OPTIONS -O0 -g)

find_path(LAMBENT_OPENCV_HEADERS opencv2/core/mat.hpp PATH_SUFFIXES opencv4 REQUIRED)
find_library(LAMBENT_OPENCV opencv_core REQUIRED)
# Debian 12's xtensor and Boost are older than its Clang.
lambent_add_device_test(pointers_libraries SOURCES libraries.cpp OPTIONS -fno-relaxed-template-template-args -Wno-deprecated)
set_target_properties(pointers_libraries PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
target_include_directories(pointers_libraries SYSTEM PRIVATE ${LAMBENT_OPENCV_HEADERS})
target_link_libraries(pointers_libraries PRIVATE Eigen3::Eigen ${LAMBENT_OPENCV})
# scripts/test-gpu carries no OpenCV.
set_target_properties(pointers_libraries PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
