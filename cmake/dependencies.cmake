# Finds the third-party libraries. ./setup.sh installs them on Debian and Ubuntu.

list(APPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR})

set(hlo_libraries
    # Target, a header, Debian's packages, conda-forge's package.
    absl::statusor absl/status/statusor.h libabsl-dev libabseil
    re2::re2 re2/re2.h libre2-dev re2
    protobuf::libprotobuf google/protobuf/message.h "libprotobuf-dev protobuf-compiler" libprotobuf
    ZLIB::ZLIB zlib.h zlib1g-dev zlib
    minizip::minizip minizip/unzip.h libminizip-dev minizip
    CLI11::CLI11 CLI/CLI.hpp libcli11-dev cli11
    Eigen3::Eigen eigen3/Eigen/Core libeigen3-dev eigen
    nlohmann_json::nlohmann_json nlohmann/json.hpp nlohmann-json3-dev nlohmann_json)

# A conda environment with JAX has an abseil, a protobuf and a re2, which must not be mixed with the
# system's. So the environment is either left out or searched first.
function(_hlo_choose_prefixes environment)
  cmake_path(IS_PREFIX environment ${CMAKE_CXX_COMPILER} has_own_compiler)
  set(system_has_all ON)
  while(hlo_libraries)
    list(POP_FRONT hlo_libraries target header debian conda)
    find_path(${conda}_folder ${header} NO_CACHE NO_SYSTEM_ENVIRONMENT_PATH)
    if(NOT ${conda}_folder)
      set(system_has_all OFF)
    endif()
  endwhile()
  if(has_own_compiler)  # It cannot use the system's headers.
    set(CMAKE_IGNORE_PREFIX_PATH ${CMAKE_IGNORE_PREFIX_PATH} / /usr /usr/local PARENT_SCOPE)
  endif()
  if(has_own_compiler OR NOT system_has_all)
    set(CMAKE_PREFIX_PATH ${CMAKE_PREFIX_PATH} ${environment} PARENT_SCOPE)
  else()
    set(CMAKE_IGNORE_PREFIX_PATH ${CMAKE_IGNORE_PREFIX_PATH} ${environment} PARENT_SCOPE)
    set(CMAKE_IGNORE_PATH ${CMAKE_IGNORE_PATH} ${environment}/bin PARENT_SCOPE)
  endif()
endfunction()

function(_hlo_report_missing)
  while(hlo_libraries)
    list(POP_FRONT hlo_libraries target header debian conda)
    if(NOT TARGET ${target} OR (conda STREQUAL "libprotobuf" AND NOT HLO_PROTOC))
      string(APPEND for_debian " ${debian}")
      string(APPEND for_conda " ${conda}")
    endif()
  endwhile()
  if(for_conda)
    message(FATAL_ERROR "Some libraries are missing. Install them in one of these ways:\n"
                        "  apt install${for_debian}\n"
                        "  conda install -c conda-forge${for_conda}\n")
  endif()
endfunction()

# A project that includes this one may have built a library itself.
macro(hlo_find target package)
  if(NOT TARGET ${target})
    find_package(${package} QUIET ${ARGN})
  endif()
endmacro()

set(hlo_environment "$ENV{CONDA_PREFIX}")
if(SKBUILD)  # The one that pip runs in need not be active.
  execute_process(COMMAND ${Python_EXECUTABLE} -c "import sys; print(sys.base_prefix, end='')"
                  OUTPUT_VARIABLE hlo_environment COMMAND_ERROR_IS_FATAL ANY)
endif()
if(PROJECT_IS_TOP_LEVEL AND EXISTS "${hlo_environment}/conda-meta" AND
   NOT hlo_environment IN_LIST CMAKE_PREFIX_PATH)
  _hlo_choose_prefixes(${hlo_environment})
endif()

find_package(Threads REQUIRED)
hlo_find(absl::statusor absl)
hlo_find(re2::re2 re2)
hlo_find(ZLIB::ZLIB ZLIB)
hlo_find(minizip::minizip minizip)
# Only its own package knows that a newer protobuf needs abseil. Debian 12 has none.
hlo_find(protobuf::libprotobuf Protobuf CONFIG)
hlo_find(protobuf::libprotobuf Protobuf)
hlo_find(CLI11::CLI11 CLI11)
hlo_find(Eigen3::Eigen Eigen3 NO_MODULE)
hlo_find(nlohmann_json::nlohmann_json nlohmann_json)
find_program(HLO_PROTOC protoc)
_hlo_report_missing()

set(hlo_public_libraries absl::statusor absl::flat_hash_map absl::flat_hash_set absl::hash
                         absl::strings absl::str_format Threads::Threads)
set(hlo_private_libraries minizip::minizip re2::re2 protobuf::libprotobuf ZLIB::ZLIB)

# These are headers only, and users of the installed library do not need them.
add_library(hlo_header_libraries INTERFACE IMPORTED)
target_link_libraries(hlo_header_libraries INTERFACE CLI11::CLI11 Eigen3::Eigen
                                                     nlohmann_json::nlohmann_json)
