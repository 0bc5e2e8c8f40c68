# What find_package(lambent) reads: the target lambent::lambent, and the function lambent_enable.
cmake_policy(VERSION 3.25)
include(${CMAKE_CURRENT_LIST_DIR}/lambent-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/lambent_enable.cmake)
get_filename_component(_lambent_prefix ${CMAKE_CURRENT_LIST_DIR}/../../.. REALPATH)
set_property(GLOBAL PROPERTY LAMBENT_PREFIX ${_lambent_prefix})
unset(_lambent_prefix)
