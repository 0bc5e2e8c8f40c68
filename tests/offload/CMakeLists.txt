lambent_add_device_test(openmp_test OPENMP SOURCES openmp_loops.cpp openmp_regions.cpp openmp_threads.cpp
  OPTIONS -Wno-pass-failed)
# Clang 19 warns of libstdc++ 12's own std::stable_sort.
lambent_add_device_test(stdpar_test STDPAR SOURCES stdpar_algorithms.cpp stdpar_operands.cpp
  OPTIONS -O1 -Wno-deprecated-declarations)
