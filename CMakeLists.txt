cmake_minimum_required(VERSION 3.22)
project(hlo VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Parses, verifies, rewrites and prints XLA HLO text")

option(HLO_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(HLO_INSTALL "Add install and package rules" ${PROJECT_IS_TOP_LEVEL})
option(HLO_STATIC "Link the programs statically, if the libraries allow it" ${PROJECT_IS_TOP_LEVEL})
option(HLO_WERROR "Treat compiler warnings as errors" OFF)
option(HLO_SANITIZE "Build with ASan, UBSan and the standard library's assertions" OFF)
option(HLO_FUZZ "Build hlo-fuzz with libFuzzer; needs clang, and implies HLO_SANITIZE" OFF)
option(HLO_UNITY "Compile each folder as one translation unit" ON)

include(cmake/compiler.cmake)
include(cmake/dependencies.cmake)
include(cmake/static_link.cmake)
include(cmake/sources.cmake)
include(cmake/build_time.cmake)
include(cmake/protos.cmake)

# What only the smaller programs and the tests need.
set(extra_folders lib/generate lib/reduce)
hlo_sources(extra_sources ${extra_folders})
hlo_optimize_lightly(${extra_folders} lib/diff lib/inspect lib/patterns lib/driver passes/validate tools/hlo-*)

hlo_sources(library_sources parser lib passes)
list(REMOVE_ITEM library_sources ${extra_sources})
add_library(hlo STATIC ${library_sources} $<TARGET_OBJECTS:hlo_messages>)
add_library(hlo::hlo ALIAS hlo)
target_compile_features(hlo PUBLIC cxx_std_20)
target_include_directories(hlo PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_include_directories(hlo SYSTEM PRIVATE ${hlo_generated_folder})
target_link_libraries(hlo PUBLIC ${hlo_public_libraries}
                      PRIVATE ${hlo_private_libraries} $<BUILD_INTERFACE:hlo_header_libraries>)
hlo_precompile_headers(hlo)

add_library(hlo_extras STATIC ${extra_sources})
# With the definitions of the private libraries too, it can reuse the precompiled headers.
target_link_libraries(hlo_extras PUBLIC hlo hlo_header_libraries PRIVATE ${hlo_private_libraries})
hlo_reuse_headers(hlo_extras hlo)

# All of hlo-opt but its main(), for programs that add passes of their own.
hlo_sources(command_line_sources tools/hlo-opt)
add_library(hlo_command_line STATIC ${command_line_sources})
add_library(hlo::command_line ALIAS hlo_command_line)
target_link_libraries(hlo_command_line PUBLIC hlo PRIVATE $<BUILD_INTERFACE:hlo_header_libraries>)
target_compile_definitions(hlo_command_line PRIVATE HLO_VERSION="${PROJECT_VERSION}")

# It replaces operator new, and so is in no library.
hlo_sources(heap_sources tools/heap)

# Each folder tools/hlo-* is a program.
file(GLOB hlo_programs CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/tools tools/hlo-*/main.cc)
list(TRANSFORM hlo_programs REPLACE "/main\\.cc$" "")
foreach(program IN LISTS hlo_programs)
  add_executable(${program} tools/${program}/main.cc)
  if(program STREQUAL "hlo-opt")
    target_sources(${program} PRIVATE ${heap_sources})
    target_link_libraries(${program} PRIVATE hlo_command_line)
  else()
    hlo_sources(program_sources tools/${program})
    target_sources(${program} PRIVATE ${program_sources})
    target_link_libraries(${program} PRIVATE hlo_extras)
    target_compile_definitions(${program} PRIVATE HLO_VERSION="${PROJECT_VERSION}")
  endif()
  target_link_options(${program} PRIVATE ${hlo_program_link_options})
  set_property(TARGET ${program} PROPERTY LINK_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/start_up.ld
               ${PROJECT_SOURCE_DIR}/cmake/start_up_sections.ld)
endforeach()
add_custom_target(hlo_programs DEPENDS ${hlo_programs})

hlo_sources(fuzz_sources tools/fuzz)
if(HLO_FUZZ)
  add_executable(hlo-fuzz ${fuzz_sources})
  target_link_libraries(hlo-fuzz PRIVATE hlo)
  target_link_options(hlo-fuzz PRIVATE -fsanitize=fuzzer)
endif()

if(SKBUILD AND PROJECT_IS_TOP_LEVEL)
  include(cmake/wheel.cmake)
endif()
if(HLO_INSTALL)
  include(cmake/install.cmake)
  include(cmake/package.cmake)
endif()
if(HLO_BUILD_TESTS)
  enable_testing()
  include(cmake/tests.cmake)
endif()
