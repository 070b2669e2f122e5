# What pip builds, through pyproject.toml: the module hlo_opt._native, its stub, and the programs.

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

hlo_sources(native_sources tools/python)
nanobind_add_module(_native NB_SUPPRESS_WARNINGS NB_DOMAIN hlo_opt ${native_sources})
target_compile_options(nanobind-static PRIVATE -w)  # Its sources are not ours to mend.
if("-static" IN_LIST hlo_program_link_options)
  # The target hlo would bring along the system's archives, which are not position-independent.
  target_link_libraries(_native PRIVATE $<TARGET_FILE:hlo> ${hlo_shared_libraries})
  target_include_directories(_native PRIVATE $<TARGET_PROPERTY:hlo,INTERFACE_INCLUDE_DIRECTORIES>)
  add_dependencies(_native hlo)
else()
  target_link_libraries(_native PRIVATE hlo)
  # The programs go to the environment's bin, and find its libraries from there.
  set_target_properties(${hlo_programs} PROPERTIES INSTALL_RPATH $ORIGIN/../lib
                                                   INSTALL_RPATH_USE_LINK_PATH ON)
endif()
target_compile_definitions(_native PRIVATE HLO_VERSION="${PROJECT_VERSION}")

# jaxlib has an abseil, a protobuf and HLO's messages too. Nothing of ours may stand in for them, or
# they for ours, so the entry point is the one symbol that shows.
if(NOT APPLE)
  file(CONFIGURE OUTPUT exports.map CONTENT "{ global: PyInit__native; local: *; };\n")
  target_link_options(_native PRIVATE LINKER:--version-script=${PROJECT_BINARY_DIR}/exports.map
                                      LINKER:--as-needed)
endif()

# The stubs are read off the module, which is imported under its real name for that.
set(package ${PROJECT_BINARY_DIR}/python/hlo_opt)
file(CONFIGURE OUTPUT ${package}/__init__.py CONTENT "")
set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
add_custom_command(OUTPUT ${package}/_native/__init__.pyi DEPENDS _native
                   COMMAND Python::Interpreter ${NB_DIR}/stubgen.py --quiet --recursive
                           -i ${package}/.. -m hlo_opt._native -O ${package})
add_custom_target(hlo_wheel DEPENDS hlo_programs ${package}/_native/__init__.pyi)

set_target_properties(_native PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS ${hlo_programs} DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT wheel)
install(TARGETS _native DESTINATION hlo_opt COMPONENT wheel)
install(DIRECTORY ${package}/_native DESTINATION hlo_opt COMPONENT wheel)
