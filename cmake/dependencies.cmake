# Finds the third-party libraries. ./setup.sh installs them on Debian and Ubuntu.

list(APPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR})

# A project that includes this one may have built a library itself.
macro(hlo_require target package)
  if(NOT TARGET ${target})
    find_package(${package} REQUIRED ${ARGN})
  endif()
endmacro()

hlo_require(Threads::Threads Threads)
hlo_require(absl::statusor absl)
hlo_require(re2::re2 re2)
hlo_require(minizip::minizip minizip)
hlo_require(protobuf::libprotobuf Protobuf)
hlo_require(ZLIB::ZLIB ZLIB)
hlo_require(CLI11::CLI11 CLI11)
hlo_require(Eigen3::Eigen Eigen3 NO_MODULE)
hlo_require(nlohmann_json::nlohmann_json nlohmann_json)
find_program(HLO_PROTOC protoc REQUIRED)

set(hlo_public_libraries absl::statusor absl::flat_hash_map absl::flat_hash_set absl::hash
                         absl::strings absl::str_format Threads::Threads)
set(hlo_private_libraries minizip::minizip re2::re2 protobuf::libprotobuf ZLIB::ZLIB)

# These are headers only, and users of the installed library do not need them.
add_library(hlo_header_libraries INTERFACE IMPORTED)
target_link_libraries(hlo_header_libraries INTERFACE CLI11::CLI11 Eigen3::Eigen
                                                     nlohmann_json::nlohmann_json)
