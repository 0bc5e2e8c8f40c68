# The installation, which may be moved, and its Debian packages. Its folders are fixed, as lambent-c++ finds its parts
# beside itself.
include(CMakePackageConfigHelpers)

if(LAMBENT_LIBCXX)
  set(second_runtime lambent-libc++)
endif()
install(TARGETS lambent ${second_runtime} EXPORT lambent-targets
  LIBRARY DESTINATION lib COMPONENT runtime NAMELINK_COMPONENT dev INCLUDES DESTINATION include)
if(LAMBENT_COMMAND)
  set_target_properties(lambent_command PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
  install(TARGETS lambent_command DESTINATION bin COMPONENT runtime)
endif()

configure_file(cmake/lambent.pc.in lambent.pc @ONLY)
configure_file(cmake/lambent-config.cmake.in package/lambent-config.cmake @ONLY)
# A project that asks for an earlier release can be built with this one.
write_basic_package_version_file(lambent-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(TARGETS lambent_plugin DESTINATION lib COMPONENT dev)
install(DIRECTORY include/lambent DESTINATION include COMPONENT dev)
install(TARGETS lambent_driver DESTINATION bin COMPONENT dev)
install(TARGETS lambent_linker DESTINATION lib/lambent COMPONENT dev)
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/lambent DESTINATION lib COMPONENT dev FILES_MATCHING PATTERN "ld.*")
install(FILES ${PROJECT_BINARY_DIR}/lambent.pc DESTINATION lib/pkgconfig COMPONENT dev)
install(EXPORT lambent-targets NAMESPACE lambent:: DESTINATION lib/cmake/lambent COMPONENT dev)
install(FILES ${PROJECT_BINARY_DIR}/package/lambent-config.cmake ${PROJECT_BINARY_DIR}/lambent-config-version.cmake
  cmake/lambent_enable.cmake DESTINATION lib/cmake/lambent COMPONENT dev)
install(PROGRAMS cmake/compile-launcher DESTINATION lib/cmake/lambent COMPONENT dev)
install(FILES README.md DESTINATION share/doc/lambent COMPONENT dev)
install(DIRECTORY docs DESTINATION share/doc/lambent COMPONENT dev)

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()
set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_CONTACT "The Lambent developers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_RECOMMENDS "ocl-icd-libopencl1, libomp5-${LLVM_VERSION_MAJOR} | libomp5")
set(CPACK_DEBIAN_RUNTIME_DESCRIPTION "The library that compiled programs need, and the lambent command.")
set(CPACK_DEBIAN_DEV_PACKAGE_DEPENDS
  "lambent-runtime (= ${PROJECT_VERSION}), clang-${LLVM_VERSION_MAJOR}, libomp-${LLVM_VERSION_MAJOR}-dev, libtbb-dev")
set(CPACK_DEBIAN_DEV_DESCRIPTION "The compiler plugin, lambent-c++, the headers and the manual.")
include(CPack)
