# A project of its own that uses the hlo library: installed, or fetched from -DHLO_GIT_URL=URL.

cmake_minimum_required(VERSION 3.22)
project(hlo_example LANGUAGES CXX)

if(HLO_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(hlo GIT_REPOSITORY ${HLO_GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(hlo)
else()
  find_package(hlo REQUIRED)
endif()

add_library(rsqrt_expander rsqrt_expander.cc)
target_link_libraries(rsqrt_expander PUBLIC hlo::hlo)

add_executable(my-opt my_opt.cc)
target_link_libraries(my-opt PRIVATE rsqrt_expander hlo::command_line)

add_executable(rewrite-file rewrite_file.cc)
target_link_libraries(rewrite-file PRIVATE rsqrt_expander)

add_executable(build-module build_module.cc)
target_link_libraries(build-module PRIVATE hlo::hlo)

add_executable(tutorial-opt tutorial_opt.cc dense_relu_fusion.cc dot_tiling.cc)
target_link_libraries(tutorial-opt PRIVATE hlo::command_line)
