lambent_add_device_test(openmp_test OPENMP SOURCES openmp_loops.cpp openmp_regions.cpp openmp_threads.cpp)
lambent_add_device_test(stdpar_test STDPAR SOURCES stdpar_algorithms.cpp stdpar_operands.cpp OPTIONS -O1)
