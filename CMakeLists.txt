cmake_minimum_required(VERSION 3.22)
project(hlo VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

option(HLO_WERROR "Treat compiler warnings as errors" OFF)
option(HLO_UNITY "Compile each folder as one translation unit" ON)

include(cmake/sources.cmake)

find_package(absl REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(GTest REQUIRED)
find_package(Threads REQUIRED)

add_compile_options(-Wall -Wextra -Wshadow -Wno-sign-compare -Wno-missing-field-initializers
                    $<$<BOOL:${HLO_WERROR}>:-Werror>)

hlo_sources(library_sources lib parser passes)
add_library(hlo STATIC ${library_sources})
target_include_directories(hlo PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(hlo PUBLIC absl::statusor absl::flat_hash_map absl::strings absl::str_format
                                 Threads::Threads PRIVATE re2 Eigen3::Eigen)

hlo_sources(command_line_sources tools/hlo-opt)
add_library(hlo_command_line STATIC ${command_line_sources})
target_link_libraries(hlo_command_line PUBLIC hlo PRIVATE CLI11::CLI11)
target_compile_definitions(hlo_command_line PRIVATE HLO_VERSION="${PROJECT_VERSION}")
add_executable(hlo-opt tools/hlo-opt/main.cc)
target_link_libraries(hlo-opt PRIVATE hlo_command_line)

# Each other folder of tools/ that has a main.cc is a program.
file(GLOB mains CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/tools tools/*/main.cc)
list(REMOVE_ITEM mains hlo-opt/main.cc)
foreach(main IN LISTS mains)
  get_filename_component(program ${main} DIRECTORY)
  hlo_sources(program_sources tools/${program})
  add_executable(${program} tools/${main} ${program_sources})
  target_link_libraries(${program} PRIVATE hlo CLI11::CLI11)
  target_compile_definitions(${program} PRIVATE HLO_VERSION="${PROJECT_VERSION}")
endforeach()

# One test program for each folder that has tests, such as lib_types_test.
enable_testing()
hlo_test_folders(test_folders lib parser passes)
foreach(folder IN LISTS test_folders)
  string(REPLACE "/" "_" test ${folder}_test)
  hlo_test_sources(test_sources ${folder})
  add_executable(${test} ${test_sources})
  target_link_libraries(${test} PRIVATE hlo GTest::gmock GTest::gtest_main)
  add_test(NAME ${test} COMMAND ${test})
endforeach()
