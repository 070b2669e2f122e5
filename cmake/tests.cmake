# The tests that ctest runs. A missing test tool fails its tests, and never the programs' build.

function(hlo_add_missing_test name tool)
  message(STATUS "${tool} is missing, so the test '${name}' will fail")
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "${tool} is missing: run ./setup.sh test")
  set_tests_properties(${name} PROPERTIES WILL_FAIL ON)
endfunction()

# One program for each folder that has unit tests, such as lib_types_test.
find_package(GTest CONFIG QUIET)
if(TARGET GTest::gmock)
  hlo_test_folders(test_folders lib parser passes tools)
  foreach(folder IN LISTS test_folders)
    string(REPLACE "/" "_" test ${folder}_test)
    hlo_test_sources(test_sources ${folder})
    add_executable(${test} ${test_sources})
    target_link_libraries(${test} PRIVATE hlo_extras GTest::gmock GTest::gtest_main)
    # Optimizing a test takes far longer than running it.
    target_compile_options(${test} PRIVATE -O0)
    target_compile_definitions(${test} PRIVATE HLO_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
    if(DEFINED first_test)
      hlo_reuse_headers(${test} ${first_test})
    else()
      set(first_test ${test})
      hlo_precompile_headers(${test} <gmock/gmock.h>)
    endif()
    add_test(NAME ${test} COMMAND ${test})
  endforeach()
  target_sources(tools_fuzz_test PRIVATE ${fuzz_sources})
  target_sources(tools_heap_test PRIVATE ${heap_sources})
else()
  hlo_add_missing_test(unit_tests "googletest or gmock")
endif()

# The example is a project of its own. It is compiled here so that warnings and clang-tidy see it.
file(GLOB example_sources CONFIGURE_DEPENDS docs/example/*.cc)
add_library(hlo_example_sources OBJECT ${example_sources})
target_link_libraries(hlo_example_sources PRIVATE hlo)
target_compile_options(hlo_example_sources PRIVATE -O0)

find_program(HLO_PYTHON python3)
set(checks ${PROJECT_SOURCE_DIR}/tools/checks)
add_test(NAME layering COMMAND ${HLO_PYTHON} ${checks}/layering.py)
add_test(NAME pass_tables COMMAND ${HLO_PYTHON} ${checks}/pass_tables.py $<TARGET_FILE:hlo-opt>)
add_test(NAME doc_commands
         COMMAND ${HLO_PYTHON} ${checks}/doc_commands.py ${PROJECT_BINARY_DIR} README.md
                 docs/command-line.md docs/questions.md docs/targets.md docs/validation.md
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

# Debian keeps lit and FileCheck out of PATH.
file(GLOB llvm_folders /usr/lib/llvm-*)
list(SORT llvm_folders COMPARE NATURAL ORDER DESCENDING)
find_program(HLO_LIT NAMES lit.py lit llvm-lit PATHS ${llvm_folders} PATH_SUFFIXES build/utils/lit)
if(HLO_LIT)
  add_test(NAME lit COMMAND ${HLO_PYTHON} ${HLO_LIT} -sv -Dbuild=${PROJECT_BINARY_DIR}
                            ${PROJECT_SOURCE_DIR}/testdata)
else()
  hlo_add_missing_test(lit "LLVM's lit")
endif()

# The ways in which others get the project, each tried outside of the checkout.
if(HLO_INSTALL)
  list(JOIN hlo_sanitizer_flags " " consumer_flags)
  set(environment CXX=${CMAKE_CXX_COMPILER} "CXXFLAGS=${CMAKE_CXX_FLAGS} ${consumer_flags}"
                  "CMAKE_GENERATOR=${CMAKE_GENERATOR}")
  set(routes fetch_content)
  if("-static" IN_LIST hlo_program_link_options)
    list(APPEND routes packages)  # This tries find_package too.
  else()
    list(APPEND routes find_package)
  endif()
  foreach(route IN LISTS routes)
    add_test(NAME ${route} COMMAND bash ${checks}/distribution.sh ${route} ${PROJECT_BINARY_DIR}
                                   "${CMAKE_PREFIX_PATH}")
    set_tests_properties(${route} PROPERTIES ENVIRONMENT "${environment}" LABELS distribution
                                             RESOURCE_LOCK install)
  endforeach()
endif()
