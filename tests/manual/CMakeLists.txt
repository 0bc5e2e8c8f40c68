file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
add_custom_command(OUTPUT samples.cpp DEPENDS samples.py ${pages} VERBATIM
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/samples.py samples.cpp)
lambent_add_device_test(manual_samples SOURCES ${CMAKE_CURRENT_BINARY_DIR}/samples.cpp OPTIONS -O0)
target_link_libraries(manual_samples PRIVATE Eigen3::Eigen)
set_target_properties(manual_samples PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_test(NAME manual.pages COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_pages.py -v)
set_tests_properties(manual.pages PROPERTIES LABELS tools
  ENVIRONMENT "LAMBENT_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/tools")
