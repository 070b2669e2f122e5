# Sets hlo_program_link_options. A static program starts several times faster than one that loads
# abseil's many shared libraries, and runs on a machine that has none of them.

include(CheckCXXSourceCompiles)
include(CheckLinkerFlag)

# Debian ships libNAME.a beside libNAME.so, but its CMake packages name only the second. Points
# the imported targets at the archives, and keeps them there if a static program then links.
# Sets hlo_shared_libraries to what they pointed at.
function(_hlo_try_static_libraries)
  set(originals)
  get_directory_property(targets IMPORTED_TARGETS)
  list(FILTER targets INCLUDE REGEX "^(absl|minizip|ZLIB|re2)::|^protobuf::libprotobuf$")
  foreach(target IN LISTS targets)
    get_property(suffixes TARGET ${target} PROPERTY IMPORTED_CONFIGURATIONS)
    list(TRANSFORM suffixes PREPEND IMPORTED_LOCATION_)
    foreach(property IMPORTED_LOCATION ${suffixes})
      get_property(library TARGET ${target} PROPERTY ${property})
      string(REGEX REPLACE "\\.so[.0-9]*$" ".a" archive "${library}")
      if(EXISTS "${archive}")
        set_property(TARGET ${target} PROPERTY ${property} ${archive})
        list(APPEND originals ${target} ${property} ${library})
        list(APPEND hlo_shared_libraries ${library})
      endif()
    endforeach()
  endforeach()
  set(hlo_shared_libraries ${hlo_shared_libraries} PARENT_SCOPE)

  set(CMAKE_REQUIRED_LIBRARIES ${hlo_public_libraries} ${hlo_private_libraries})
  set(CMAKE_REQUIRED_LINK_OPTIONS -static)
  check_cxx_source_compiles([[
    #include "absl/status/status.h"
    #include "google/protobuf/descriptor.h"
    #include "re2/re2.h"
    #include "zlib.h"
    int main() {
      return absl::UnknownError("").ok() || !RE2("a").ok() || !zlibVersion() ||
             !google::protobuf::DescriptorPool::generated_pool();
    }
  ]] HLO_LINKS_STATICALLY)

  while(originals AND NOT HLO_LINKS_STATICALLY)
    list(POP_FRONT originals target property library)
    set_property(TARGET ${target} PROPERTY ${property} ${library})
  endwhile()
endfunction()

set(hlo_program_link_options)
check_linker_flag(CXX LINKER:--gc-sections HLO_HAS_GC_SECTIONS)
if(HLO_HAS_GC_SECTIONS)
  list(APPEND hlo_program_link_options LINKER:--gc-sections)
endif()

# The sanitizers' runtimes need the dynamic linker.
if(HLO_STATIC AND NOT hlo_sanitizer_flags AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize=")
  _hlo_try_static_libraries()
  if(HLO_LINKS_STATICALLY)
    list(APPEND hlo_program_link_options -static)
    set(start_up_script -L${CMAKE_CURRENT_LIST_DIR} -T${CMAKE_CURRENT_LIST_DIR}/start_up.ld)
    check_linker_flag(CXX "${start_up_script}" HLO_HAS_LINKER_SCRIPTS)
    if(HLO_HAS_LINKER_SCRIPTS)
      list(APPEND hlo_program_link_options ${start_up_script})
    endif()
  else()
    message(STATUS "Static libraries are missing, so the programs are linked dynamically")
  endif()
endif()
