foreach(suite fetched installed packages)
  add_test(NAME packaging.${suite} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${suite}.py -v)
  set(variables LAMBENT_BUILD=${PROJECT_BINARY_DIR} LAMBENT_GXX=${LAMBENT_GXX}
    PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/tools:${PROJECT_SOURCE_DIR}/tests/manual)
  set_tests_properties(packaging.${suite} PROPERTIES LABELS packaging ENVIRONMENT "${variables}" SKIP_RETURN_CODE 77)
endforeach()
# It builds Lambent again, so it should start first. The other two both write the build's list of installed files.
set_tests_properties(packaging.fetched PROPERTIES COST 1000 TIMEOUT 1500)
set_tests_properties(packaging.installed packaging.packages PROPERTIES RESOURCE_LOCK install)
