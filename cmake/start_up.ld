/* The kernel maps 64 KiB around each page of code that is used, which costs time and memory. So the
   scattered code that every run needs is put in one place. A stale list costs only speed. */
SECTIONS {
  .text.start_up : {
    *(.text.startup .text.startup.* .text._GLOBAL__sub_I* .text.*static_initialization*)
    /* What the profile misses: the C runtime's start and end, and its search for the vDSO. */
    */crt1.o(.text) */crtbeginT.o(.text) KEEP(*(SORT_NONE(.fini)))
    */libc.a:dl-object.o(.text) */libc.a:dl-lookup*.o(.text) */libc.a:dl-setup_hash.o(.text)
    INCLUDE start_up_sections.ld
  }
  /* This would parse protobuf's own descriptors, which it also does when they are first needed. */
  /DISCARD/ : { */libprotobuf.a:descriptor.pb.o(.init_array.*) }
} INSERT BEFORE .text;

/* Likewise, large tables that few runs read are kept apart from the other constants. */
SECTIONS {
  .rodata.tables : {
    */libm[-.]*a:(.rodata .rodata.*)
    */libre2.a:(.rodata .rodata.*)
    */libz.a:(.rodata .rodata.*)
    */libprotobuf.a:(.rodata .rodata.*)
    */libabsl_cord*.a:(.rodata .rodata.*)
    */libstdc++.a:floating_*(.rodata .rodata.*)
    *(.rodata.*kDescriptorSet)
  }
} INSERT AFTER .rodata;
