#include "kernels.hpp"

#include <cstdio>

#if defined(__LAMBENT__)
constexpr const char* compiler = "lambent-c++";
#elif defined(__clang__)
constexpr const char* compiler = "clang++";
#else
constexpr const char* compiler = "g++";
#endif

int main() { std::printf("%d from %s\n", last_multiple(5), compiler); }
