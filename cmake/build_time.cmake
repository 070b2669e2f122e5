# Keeps a clean build short.

# Compiles the headers that nearly every file needs, and those in ARGN, once for `target`.
function(hlo_precompile_headers target)
  if(HLO_UNITY)
    target_precompile_headers(${target} PRIVATE
        <algorithm> <charconv> <cmath> <complex> <deque> <functional> <map> <memory> <mutex>
        <numeric> <optional> <string> <vector>
        <absl/container/flat_hash_map.h> <absl/container/flat_hash_set.h>
        <absl/container/inlined_vector.h> <absl/functional/function_ref.h>
        <absl/status/statusor.h> ${ARGN})
  endif()
endfunction()

function(hlo_reuse_headers target origin)
  if(HLO_UNITY)
    target_precompile_headers(${target} REUSE_FROM ${origin})
  endif()
endfunction()

# For the folders ARGN, in which little time is spent: -O2 would take half as long again to compile.
function(hlo_optimize_lightly)
  hlo_sources(sources ${ARGN})
  set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
endfunction()
