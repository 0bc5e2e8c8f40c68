find_package(rapidcheck REQUIRED CONFIG)
find_package(Boost REQUIRED CONFIG COMPONENTS context)

add_library(lambent_test_cases STATIC cases.cpp)
target_compile_options(lambent_test_cases PRIVATE -O0)
target_link_libraries(lambent_test_cases PRIVATE lambent_test_main rapidcheck)

set(properties by_key.cpp reductions.cpp scans.cpp sorts.cpp)
lambent_add_device_test(algorithm_properties SOURCES ${properties} OPTIONS -O1)
target_link_libraries(algorithm_properties PRIVATE lambent_test_cases)
lambent_add_device_test(algorithm_interface SOURCES interface.cpp huge.cpp OPTIONS -O0)
lambent_add_device_test(algorithm_sums SOURCES long_sums.cpp OPTIONS -O1)
lambent_add_device_test(matrices SOURCES matmul.cpp tiles.cpp OPTIONS -O1)
foreach(cores sm_80 never)
  lambent_register_device_test(matrices cuda-${cores} LAMBENT_DEVICE=cuda LAMBENT_TENSOR_CORES=${cores})
endforeach()

add_executable(algorithms_on_simulated_gpu ${properties} simulated_gpu.cpp)
target_compile_definitions(algorithms_on_simulated_gpu PRIVATE __LAMBENT__)
target_compile_options(algorithms_on_simulated_gpu PRIVATE -O1 -Wno-pass-failed)
target_link_libraries(algorithms_on_simulated_gpu PRIVATE lambent_test_cases lambent_test_main Boost::context)
lambent_reuse_test_headers(algorithms_on_simulated_gpu)
set_target_properties(algorithms_on_simulated_gpu PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
foreach(kind cuda opencl opencl-warps)
  add_test(NAME algorithm_properties.simulated-${kind}
    COMMAND algorithms_on_simulated_gpu $<$<STREQUAL:${kind},opencl-warps>:--gtest_filter=*Sort*> COMMAND_EXPAND_LISTS)
  set_tests_properties(algorithm_properties.simulated-${kind} PROPERTIES TIMEOUT 900
    ENVIRONMENT "LAMBENT_DEVICE=host;LAMBENT_SIMULATED_GPU=${kind}")
endforeach()

find_program(LAMBENT_GXX g++ REQUIRED)
file(GLOB_RECURSE headers ${PROJECT_SOURCE_DIR}/include/*.hpp)
add_custom_command(OUTPUT algorithms_without_plugin DEPENDS plain_compiler.cpp ${headers} lambent VERBATIM
  COMMAND ${LAMBENT_GXX} -std=c++20 -Wall -Wextra -Werror -I${PROJECT_SOURCE_DIR}/include
          ${CMAKE_CURRENT_SOURCE_DIR}/plain_compiler.cpp $<TARGET_FILE:lambent> -Wl,-rpath,$<TARGET_FILE_DIR:lambent>
          -o algorithms_without_plugin)
add_custom_target(algorithms_plain_compiler ALL DEPENDS algorithms_without_plugin)
add_test(NAME algorithms_without_plugin COMMAND ${CMAKE_CURRENT_BINARY_DIR}/algorithms_without_plugin)
set_tests_properties(algorithms_without_plugin PROPERTIES ENVIRONMENT LAMBENT_DEVICE=host)
