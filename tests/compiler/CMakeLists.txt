lambent_add_device_test(compiler_tests SOURCES captures.cpp faults.cpp nested.cpp printing.cpp streams.cpp)
lambent_add_device_test(group_tests SOURCES atomics.cpp groups.cpp)
lambent_add_device_test(compiler_tests_unoptimized SOURCES captures.cpp faults.cpp groups.cpp nested.cpp printing.cpp
  OPTIONS -O0 -g)

find_program(LAMBENT_LIT NAMES lit.py lit HINTS ${LLVM_INSTALL_PREFIX}/build/utils/lit ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
set(ptxas "")
if(LAMBENT_HAS_CUDA AND LAMBENT_PTXAS)
  set(ptxas ${LAMBENT_PTXAS})
endif()
cmake_path(GET LAMBENT_FILECHECK PARENT_PATH test_tools)
add_test(NAME compiler_lit COMMAND Python3::Interpreter ${LAMBENT_LIT} --verbose --workers=1 --show-unsupported
  --param build=${PROJECT_BINARY_DIR} --param llvm=${LLVM_TOOLS_BINARY_DIR}:${test_tools} --param ptxas=${ptxas}
  ${CMAKE_CURRENT_SOURCE_DIR}/lit)

add_test(NAME ptx_assembles COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/assemble-ptx ${PROJECT_BINARY_DIR} "${ptxas}")
set_tests_properties(ptx_assembles PROPERTIES SKIP_RETURN_CODE 77)
