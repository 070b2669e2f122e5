# Makes `cpack` pack a .deb of the programs, a .deb of the library, and a .tar.gz of both.

# Static programs hold these libraries' code, so their licences go along.
foreach(package libabsl-dev libre2-dev libcli11-dev libeigen3-dev nlohmann-json3-dev
                libminizip-dev libprotobuf-dev zlib1g-dev libc6)
  file(REAL_PATH /usr/share/doc/${package}/copyright licence)
  install(FILES ${licence} RENAME ${package} DESTINATION ${CMAKE_INSTALL_DOCDIR}/licences
          COMPONENT programs OPTIONAL)
endforeach()

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_NAME hlo-opt)
set(CPACK_PACKAGE_CONTACT "The hlo-opt project")
set(CPACK_PACKAGE_FILE_NAME
    hlo-opt-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_NAME hlo-opt)
set(CPACK_DEBIAN_PROGRAMS_DESCRIPTION
    "Runs compiler passes on HLO dumps without XLA, and compares, shrinks and tests them.")
if(NOT "-static" IN_LIST hlo_program_link_options)
  set(CPACK_DEBIAN_PROGRAMS_PACKAGE_SHLIBDEPS ON)
endif()
set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libhlo-dev)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION
    "The headers, static libraries and CMake package with which to build on hlo-opt.")
set(CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS
    "libabsl-dev, libminizip-dev, libprotobuf-dev, libre2-dev, zlib1g-dev")
include(CPack)
