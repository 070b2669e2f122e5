# Runs while installing. Copies the headers that docs/library.md names, and those that they include,
# from `root` to `include_folder`.

cmake_policy(VERSION 3.22)

set(pending
    lib/analysis/conventions.h
    lib/analysis/source_map.h
    lib/build/indexing.h
    lib/diff/module_diff.h
    lib/diff/summary.h
    lib/diff/values.h
    lib/driver/change_printer.h
    lib/driver/dump_folder.h
    lib/driver/dumper.h
    lib/driver/pass_timer.h
    lib/driver/patterns.h
    lib/driver/replay.h
    lib/driver/run.h
    lib/driver/timeline.h
    lib/eval/evaluator.h
    lib/inspect/breakdown.h
    lib/inspect/dot.h
    lib/inspect/extract.h
    lib/inspect/gates.h
    lib/inspect/instruction_rows.h
    lib/inspect/memory.h
    lib/inspect/memory_curve.h
    lib/inspect/outline.h
    lib/inspect/stats.h
    lib/ir/proto_remains.h
    lib/ir/walk.h
    lib/memory/liveness.h
    lib/memory/scheduler.h
    lib/print/printer.h
    lib/rewrite/inline.h
    lib/rewrite/rewriter.h
    lib/verify/verifier.h
    parser/parser.h
    parser/proto/writer.h
    passes/calls/call_inliner.h
    passes/calls/defuser.h
    passes/cleanup/dce.h
    passes/expand/batch_dot_simplification.h
    passes/expand/batchnorm_expander.h
    passes/expand/expander.h
    passes/expand/logistic_expander.h
    passes/pipeline.h
    passes/standard_pipeline.h
    passes/target/lacks.h
    passes/target/lower_to_target.h
    passes/validate/pass_validator.h
    tools/hlo-opt/command_line.h)

cmake_path(ABSOLUTE_PATH include_folder BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}")
set(installed)
while(pending)
  list(POP_FRONT pending header)
  if(NOT header IN_LIST installed)
    list(APPEND installed ${header})
    cmake_path(GET header PARENT_PATH folder)
    file(INSTALL "${root}/${header}" DESTINATION "${include_folder}/${folder}")
    file(STRINGS "${root}/${header}" included REGEX "^#include \"(lib|parser|passes|tools)/")
    list(TRANSFORM included REPLACE "^#include \"([^\"]+)\".*" "\\1")
    list(APPEND pending ${included})
  endif()
endwhile()
