# Defines minizip::minizip, with the zlib that it needs. Debian has no CMake package for it.

include(FindPackageHandleStandardArgs)

find_package(ZLIB QUIET)
find_path(minizip_INCLUDE_DIR minizip/unzip.h)
find_library(minizip_LIBRARY minizip)
find_package_handle_standard_args(minizip
                                  REQUIRED_VARS minizip_LIBRARY minizip_INCLUDE_DIR ZLIB_FOUND)
if(minizip_FOUND AND NOT TARGET minizip::minizip)
  add_library(minizip::minizip UNKNOWN IMPORTED)
  set_target_properties(minizip::minizip PROPERTIES
                        IMPORTED_LOCATION ${minizip_LIBRARY}
                        INTERFACE_INCLUDE_DIRECTORIES ${minizip_INCLUDE_DIR}
                        INTERFACE_LINK_LIBRARIES ZLIB::ZLIB)
endif()
