# lambent-c++ adds -fopenmp and the folder of <execution> by itself. They are named here for clang-tidy.
lambent_add_device_test(openmp_test OPENMP SOURCES openmp_loops.cpp openmp_regions.cpp openmp_threads.cpp
  OPTIONS -fopenmp -Wno-pass-failed)
# Clang 19 warns of libstdc++ 12's own std::stable_sort.
lambent_add_device_test(stdpar_test STDPAR SOURCES stdpar_algorithms.cpp stdpar_operands.cpp
  OPTIONS -O1 -Wno-deprecated-declarations)
target_include_directories(stdpar_test SYSTEM PRIVATE ${PROJECT_SOURCE_DIR}/include/lambent/stdpar)
