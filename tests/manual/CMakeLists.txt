file(GLOB_RECURSE pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md)
list(APPEND pages ${PROJECT_SOURCE_DIR}/README.md)
add_custom_command(OUTPUT samples.cpp samples_mpi.cpp DEPENDS samples.py ${pages} VERBATIM
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/samples.py samples.cpp samples_mpi.cpp)
add_custom_target(manual_sources DEPENDS samples.cpp samples_mpi.cpp)
lambent_add_device_test(manual_samples SOURCES ${CMAKE_CURRENT_BINARY_DIR}/samples.cpp OPTIONS -O0)
target_link_libraries(manual_samples PRIVATE Eigen3::Eigen)

add_executable(manual_samples_mpi ${CMAKE_CURRENT_BINARY_DIR}/samples_mpi.cpp)
target_compile_options(manual_samples_mpi PRIVATE -O0)
target_link_libraries(manual_samples_mpi PRIVATE lambent_test_main MPI::MPI_C)
set_target_properties(manual_samples_mpi PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
lambent_reuse_test_headers(manual_samples_mpi)
lambent_enable(manual_samples_mpi)
add_test(NAME manual_samples_mpi COMMAND ${PROJECT_SOURCE_DIR}/scripts/ranks 3 $<TARGET_FILE:manual_samples_mpi>)
set_tests_properties(manual_samples_mpi PROPERTIES LABELS mpi TIMEOUT 600)

foreach(program manual_samples manual_samples_mpi)
  add_dependencies(${program} manual_sources)  # or Make would write them twice at once
  set_target_properties(${program} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endforeach()

add_test(NAME manual.pages COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_pages.py -v)
set_tests_properties(manual.pages PROPERTIES LABELS tools
  ENVIRONMENT "LAMBENT_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/tools")
