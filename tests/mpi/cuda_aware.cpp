// Makes MPI claim to take CUDA's pointers, as any MPI can where the fake driver hands out host memory.
#include <cstdlib>

extern "C" int MPIX_Query_cuda_support() { return std::getenv("LAMBENT_TEST_CUDA_AWARE") != nullptr ? 1 : 0; }
