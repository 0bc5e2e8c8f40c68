find_package(Eigen3 REQUIRED NO_MODULE)

set(language control_flow.cpp memory.cpp standard_library.cpp)
lambent_add_device_test(kernels_language SOURCES ${language} atomics.cpp integers.cpp)
lambent_add_device_test(kernels_unoptimized SOURCES ${language} OPTIONS -O0 -g)
lambent_add_device_test(kernels_maths SOURCES maths.cpp OPTIONS -ffp-contract=off)
lambent_add_device_test(kernels_libraries SOURCES libraries.cpp)
target_link_libraries(kernels_libraries PRIVATE Eigen3::Eigen)
