# What find_package(hlo) reads. Defines hlo::hlo and hlo::command_line.

include(CMakeFindDependencyMacro)

find_dependency(Threads)
find_dependency(absl)
find_package(Protobuf CONFIG QUIET)
if(NOT TARGET protobuf::libprotobuf)
  find_dependency(Protobuf)
endif()
find_dependency(ZLIB)
list(PREPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR})
find_dependency(minizip)
find_dependency(re2)
list(POP_FRONT CMAKE_MODULE_PATH)

include(${CMAKE_CURRENT_LIST_DIR}/hlo-targets.cmake)
