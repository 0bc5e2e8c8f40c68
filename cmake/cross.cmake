# A build for another processor makes only the runtime, and the tests that need no more than an emulator. The compiler
# serves every processor, and comes from LAMBENT_NATIVE, a build or an installation for this machine.

set(LAMBENT_NATIVE "" CACHE PATH "The folder with bin/lambent-c++ that a cross build uses")
if(NOT EXISTS ${LAMBENT_NATIVE}/bin/lambent-c++)
  message(FATAL_ERROR "Build Lambent for this machine first, and name that folder with -DLAMBENT_NATIVE=FOLDER")
endif()

# A copy, since lambent-c++ links the runtime that lies beside it.
configure_file(${LAMBENT_NATIVE}/bin/lambent-c++ bin/lambent-c++ COPYONLY)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
foreach(part lambent-plugin.so lambent)
  file(CREATE_LINK ${LAMBENT_NATIVE}/lib/${part} ${PROJECT_BINARY_DIR}/lib/${part} SYMBOLIC)
endforeach()
add_custom_target(lambent_linker)

if(LAMBENT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
