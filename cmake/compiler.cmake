# Compiler settings. They hold for this folder alone, so none reaches a project that includes it.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
# Lets make compile one static library without waiting for another.
set(CMAKE_OPTIMIZE_DEPENDENCIES ON)

# A fused multiply-add would make the interpreter's results depend on the machine.
add_compile_options(-ffp-contract=off -ffunction-sections -fdata-sections)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The type of build" FORCE)
  endif()
  # -O2 keeps a clean build short.
  string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
  add_compile_options(-Wall -Wextra -Wshadow -Wno-sign-compare -Wno-missing-field-initializers
                      $<$<BOOL:${HLO_WERROR}>:-Werror>)
  # A handle such as Shape has a copy constructor, but is one word and is meant to be copied.
  add_compile_options(-Wno-range-loop-construct)
  # g++ 12 merges alike functions of different types, and then warns that the types differ.
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:-fno-ipa-icf>)
endif()

# A wheel has the library inside a shared object.
if(SKBUILD)
  set(CMAKE_POSITION_INDEPENDENT_CODE ON)
  set(CMAKE_CXX_VISIBILITY_PRESET hidden)
endif()

set(hlo_sanitizer_flags)
if(HLO_SANITIZE OR HLO_FUZZ)
  set(hlo_sanitizer_flags -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_compile_options(${hlo_sanitizer_flags} -fno-omit-frame-pointer)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(${hlo_sanitizer_flags})
endif()

if(HLO_FUZZ)
  if(NOT CMAKE_CXX_COMPILER_ID MATCHES "Clang")
    message(FATAL_ERROR "HLO_FUZZ needs clang: add -DCMAKE_CXX_COMPILER=clang++ in a new folder")
  endif()
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
