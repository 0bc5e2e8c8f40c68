# A user's project. GET_LAMBENT is a file with the lines that find or fetch Lambent.
cmake_minimum_required(VERSION 3.25)
project(user CXX)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Wconversion -Werror)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  add_compile_options(-Wlogical-op -Wimplicit-fallthrough=3 -fno-gnu-unique -fipa-pta -fno-tree-pre --param=max-unroll-times=4)
  set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)
endif()

include(${GET_LAMBENT})

add_executable(solver main.cpp)
target_link_libraries(solver m)
target_precompile_headers(solver PRIVATE precompiled.hpp)
lambent_enable(solver SOURCES kernels.cpp)
target_sources(solver PRIVATE kernels.cpp)

add_executable(whole main.cpp kernels.cpp)
target_precompile_headers(whole PRIVATE precompiled.hpp)
lambent_enable(whole TARGETS cpu)

# The kernel and the function that it calls are in two libraries, and the program itself knows nothing of Lambent.
add_library(factors STATIC factor.cpp)
lambent_enable(factors)
add_library(split_kernels STATIC kernels.cpp)
target_compile_definitions(split_kernels PRIVATE FACTOR_IS_ELSEWHERE)
target_link_libraries(split_kernels PRIVATE factors)
lambent_enable(split_kernels TARGETS cpu)
add_executable(split main.cpp)
target_link_libraries(split PRIVATE split_kernels)
