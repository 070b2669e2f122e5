# Installs two components: `programs`, with manual pages and bash completion, and `library`, with
# the public headers and the package for find_package(hlo).

include(CMakePackageConfigHelpers)
set(CMAKE_INSTALL_DOCDIR share/doc/hlo-opt)
include(GNUInstallDirs)

install(TARGETS ${hlo_programs} COMPONENT programs)
install(FILES README.md TYPE DOC COMPONENT programs)
install(DIRECTORY docs TYPE DOC COMPONENT programs)
install(DIRECTORY testdata/examples DESTINATION ${CMAKE_INSTALL_DOCDIR}/testdata COMPONENT programs)

set(hlo-opt_summary "verify, rewrite, run and inspect XLA HLO text")
set(hlo-diff_summary "compare two XLA HLO modules")
set(hlo-reduce_summary "shrink an XLA HLO module while a test holds")
set(hlo-update-checks_summary "write the CHECK lines of lit tests for XLA HLO")

find_program(HLO_HELP2MAN help2man)
if(NOT HLO_HELP2MAN)
  message(STATUS "help2man is missing, so no manual pages are installed")
endif()
foreach(program IN LISTS hlo_programs)
  install(FILES tools/completion.bash RENAME ${program} COMPONENT programs
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  if(HLO_HELP2MAN)
    # Made while installing, from the --help of the program as it is then.
    set(page ${PROJECT_BINARY_DIR}/${program}.1)
    set(help_flag --help)
    if(program STREQUAL hlo-opt)
      set(help_flag --help=all)
    endif()
    install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY
                    COMMAND [[${HLO_HELP2MAN}]] --no-info [[--name=${${program}_summary}]]
                            [[--include=${CMAKE_CURRENT_LIST_DIR}/manual.h2m]]
                            [[--help-option=${help_flag}]]
                            [[--output=${page}]] [[$<TARGET_FILE:${program}>]])"
            COMPONENT programs)
    install(FILES ${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT programs)
  endif()
endforeach()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/hlo)
set_target_properties(hlo_command_line PROPERTIES EXPORT_NAME command_line)
install(TARGETS hlo hlo_command_line EXPORT hlo-targets COMPONENT library
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/hlo)
install(EXPORT hlo-targets NAMESPACE hlo:: DESTINATION ${package_folder} COMPONENT library)
write_basic_package_version_file(hlo-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/hlo-config.cmake cmake/Findminizip.cmake cmake/Findre2.cmake
              ${PROJECT_BINARY_DIR}/hlo-config-version.cmake
        DESTINATION ${package_folder} COMPONENT library)
install(CODE "set(root [[${PROJECT_SOURCE_DIR}]])
              set(include_folder [[${CMAKE_INSTALL_INCLUDEDIR}/hlo]])
              include([[${CMAKE_CURRENT_LIST_DIR}/public_headers.cmake]])"
        COMPONENT library)
