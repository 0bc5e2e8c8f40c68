set(sources arrays.cpp standard_types.cpp tables.cpp)
lambent_add_device_test(pointers_test SOURCES ${sources} repeated.cpp scratch.cpp)
lambent_register_on_fake_devices(pointers_test)
lambent_add_device_test(pointers_unoptimized SOURCES ${sources} OPTIONS -O0 -g)

lambent_add_device_test(pointers_libraries SOURCES libraries.cpp OPTIONS -Wno-deprecated)
if(LAMBENT_LLVM EQUAL 19)
  target_compile_options(pointers_libraries PRIVATE -fno-relaxed-template-template-args)  # for Debian 12's xtensor
endif()
set_target_properties(pointers_libraries PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
target_link_libraries(pointers_libraries PRIVATE Eigen3::Eigen)
find_path(LAMBENT_OPENCV_HEADERS opencv2/core/mat.hpp PATH_SUFFIXES opencv4)
find_library(LAMBENT_OPENCV opencv_core)
if(LAMBENT_OPENCV_HEADERS AND LAMBENT_OPENCV)
  target_include_directories(pointers_libraries SYSTEM PRIVATE ${LAMBENT_OPENCV_HEADERS})
  target_link_libraries(pointers_libraries PRIVATE ${LAMBENT_OPENCV})
endif()
# scripts/test-gpu carries no OpenCV.
set_target_properties(pointers_libraries PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
