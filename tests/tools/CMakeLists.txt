foreach(suite command driver identity layout offloading other_files plain_compiler plot scripts)
  add_test(NAME tools.${suite} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${suite}.py -v)
  set_tests_properties(tools.${suite} PROPERTIES LABELS tools
    ENVIRONMENT "LAMBENT_BUILD=${PROJECT_BINARY_DIR};LAMBENT_GXX=${LAMBENT_GXX};LAMBENT_HAS_CUDA=${LAMBENT_HAS_CUDA};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/manual")
endforeach()
