/* The kernel maps 64 KiB around each page of code that is used, which costs time and memory. So the
   scattered code that every run needs is put in one place. A stale list costs only speed. */
SECTIONS {
  .text.start_up : {
    *(.text.startup .text.startup.* .text._GLOBAL__sub_I* .text.*static_initialization*)
    *(.text._ZN3hlo*Describe*Ev)
    INCLUDE start_up_sections.ld
  }
  /* This would parse protobuf's own descriptors, which it also does when they are first needed. */
  /DISCARD/ : { */libprotobuf.a:descriptor.pb.o(.init_array.*) }
} INSERT BEFORE .text;
