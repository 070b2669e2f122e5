/* Puts the scattered code that every start of a program runs in one place. The kernel maps 64 KiB
   around each page of code that is used, which costs time and memory. */
SECTIONS {
  .text.start_up : {
    *(.text.startup .text.startup.* .text._GLOBAL__sub_I* .text.*static_initialization*)
    /* The table of passes, and the pipeline. */
    *(.text.*Describe* .text.*PassOption* .text.*PassInfo* .text.*BuiltInPasses*)
    *(.text._ZN3hlo8Pipeline* .text.*PipelineParser*)
    /* Templates, of which the linker keeps whichever file's copy it meets first. */
    *(.text._ZNSt12_Vector_base* .text._ZNSt13_Bvector_base* .text._ZNSt7__cxx1112basic_stringIc*)
    *(.text.*hash_internal* .text.*find_first_non_full*)
    /* The C++ library sets up its locale and its streams. */
    *(.text._ZNSt6locale* .text._ZNKSt6locale* .text._ZNSt8ios_base* .text._ZNSt9basic_ios*)
    *(.text._ZSt9use_facet* .text._ZSt9has_facet* .text._ZNSt*punct*C[12]E* .text.*_M_initialize_*punct*)
    *(.text._ZNSt5ctype* .text._ZNKSt5ctype* .text._ZNSt*messages*C[12]E* .text._ZNSt7codecvt*C[12]E*)
  }
} INSERT BEFORE .text;
