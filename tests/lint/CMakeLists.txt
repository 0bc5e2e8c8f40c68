# scripts/lint loads this into clang-tidy.
add_library(own_code_only MODULE own_code_only.cpp)
target_link_libraries(own_code_only PRIVATE lambent_compiler_settings)
