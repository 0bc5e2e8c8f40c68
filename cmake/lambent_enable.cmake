# lambent_enable(TARGET [CHECK] [SOURCES FILE...])
#
# Compiles the target's C++ sources, or only those named, through lambent-c++, and links the runtime. The other sources
# and the link keep the project's own compiler. Call it after the target's sources have been added.
# CHECK is lambent-c++'s --check, for the same sources.

# CMake has one compiler for each language, so the target gets a launcher that swaps it for the marked sources.
set_property(GLOBAL PROPERTY LAMBENT_COMPILE_LAUNCHER
  ${CMAKE_CURRENT_LIST_DIR}/compile-launcher ${PROJECT_BINARY_DIR}/bin/lambent-c++)
set_property(GLOBAL PROPERTY LAMBENT_PLUGIN_FILE ${PROJECT_BINARY_DIR}/lib/lambent-plugin.so)

function(lambent_enable target)
  cmake_parse_arguments(PARSE_ARGV 1 arg CHECK "" SOURCES)
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "lambent_enable(${target}): unexpected '${arg_UNPARSED_ARGUMENTS}'; put SOURCES before files")
  endif()
  if(arg_SOURCES)
    # Source properties hold for a whole directory, where another target may compile the same file plainly.
    set_property(SOURCE ${arg_SOURCES} TARGET_DIRECTORY ${target} APPEND PROPERTY
      COMPILE_DEFINITIONS $<$<BOOL:$<TARGET_PROPERTY:LAMBENT_ENABLED>>:LAMBENT_KERNEL_SOURCE>)
    if(arg_CHECK)
      set_property(SOURCE ${arg_SOURCES} TARGET_DIRECTORY ${target} APPEND PROPERTY
        COMPILE_DEFINITIONS $<$<STREQUAL:$<TARGET_PROPERTY:NAME>,${target}>:__LAMBENT_CHECK__>)
    endif()
  else()
    get_target_property(arg_SOURCES ${target} SOURCES)
    get_target_property(directory ${target} SOURCE_DIR)
    list(FILTER arg_SOURCES EXCLUDE REGEX "\\$<")
    list(TRANSFORM arg_SOURCES PREPEND ${directory}/ REGEX "^[^/]")
    target_compile_definitions(${target} PRIVATE LAMBENT_KERNEL_SOURCE $<$<BOOL:${arg_CHECK}>:__LAMBENT_CHECK__>)
  endif()

  get_property(plugin GLOBAL PROPERTY LAMBENT_PLUGIN_FILE)
  set_property(SOURCE ${arg_SOURCES} TARGET_DIRECTORY ${target} APPEND PROPERTY OBJECT_DEPENDS ${plugin})
  get_target_property(enabled ${target} LAMBENT_ENABLED)
  if(enabled)
    return()
  endif()
  get_property(launcher GLOBAL PROPERTY LAMBENT_COMPILE_LAUNCHER)
  get_property(own_launcher TARGET ${target} PROPERTY CXX_COMPILER_LAUNCHER)
  list(APPEND launcher ${CMAKE_CXX_COMPILER} ${own_launcher})
  set_target_properties(${target} PROPERTIES LAMBENT_ENABLED ON CXX_COMPILER_LAUNCHER "${launcher}")
  add_dependencies(${target} lambent_plugin)
  target_link_libraries(${target} PUBLIC lambent)
endfunction()
