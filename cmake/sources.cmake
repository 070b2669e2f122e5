# Finds source files, so that adding one needs no change to the build.
#
# The files of a folder are compiled as one translation unit, unless HLO_UNITY is off. Most of a
# file's compile time goes to the standard and abseil headers, so this makes the build and
# clang-tidy several times faster. The price: file-local names must be unique within a folder.

# Sets `out` to what the compiler is given for `files`, which are relative to the project.
function(_hlo_units out name files)
  if(NOT HLO_UNITY)
    list(TRANSFORM files PREPEND ${PROJECT_SOURCE_DIR}/)
    set(${out} ${files} PARENT_SCOPE)
    return()
  endif()
  list(TRANSFORM files REPLACE "(.+)" "#include \"\\1\"  // NOLINT(bugprone-suspicious-include)\n")
  string(JOIN "" text ${files})
  string(REPLACE "/" "_" name ${name})
  set(unit ${PROJECT_BINARY_DIR}/units/${name}.cc)
  file(CONFIGURE OUTPUT ${unit} CONTENT "${text}")
  set(${out} ${unit} PARENT_SCOPE)
endfunction()

# Sets `out` to the folders below ARGN that have a file that matches `pattern`.
function(_hlo_folders out pattern)
  list(TRANSFORM ARGN REPLACE "(.+)" "${PROJECT_SOURCE_DIR}/\\1/${pattern}" OUTPUT_VARIABLE globs)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${globs})
  list(TRANSFORM files REPLACE "/[^/]+$" "")
  list(REMOVE_DUPLICATES files)
  set(${out} ${files} PARENT_SCOPE)
endfunction()

# Sets `out` to the sources below the folders ARGN, without tests and main.cc.
function(hlo_sources out)
  _hlo_folders(folders "*.cc" ${ARGN})
  set(sources)
  foreach(folder IN LISTS folders)
    file(GLOB files RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/${folder}/*.cc)
    list(FILTER files EXCLUDE REGEX "(_test|/main)\\.cc$")
    if(files)
      _hlo_units(units ${folder} "${files}")
      list(APPEND sources ${units})
    endif()
  endforeach()
  set(${out} ${sources} PARENT_SCOPE)
endfunction()

function(hlo_test_folders out)
  _hlo_folders(folders "*_test.cc" ${ARGN})
  set(${out} ${folders} PARENT_SCOPE)
endfunction()

# Sets `out` to the tests of one folder.
function(hlo_test_sources out folder)
  file(GLOB files RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/${folder}/*_test.cc)
  _hlo_units(units ${folder}_test "${files}")
  set(${out} ${units} PARENT_SCOPE)
endfunction()
