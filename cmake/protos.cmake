# Defines the object library hlo_messages: the code that protoc generates from parser/proto.
#
# It is generated while configuring, so that clang-tidy and editors find its headers without a
# build. It is of protobuf's lite kind, which registers nothing when a program starts; the
# descriptors that text format needs are embedded as bytes.

set(hlo_generated_folder ${PROJECT_BINARY_DIR}/generated)

function(_hlo_generate_messages)
  file(GLOB protos CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
       ${PROJECT_SOURCE_DIR}/parser/proto/*.proto)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${protos} ${HLO_PROTOC})
  set(fresh ${PROJECT_BINARY_DIR}/CMakeFiles/protoc)
  file(REMOVE_RECURSE ${fresh})
  file(MAKE_DIRECTORY ${fresh})
  execute_process(COMMAND ${HLO_PROTOC} --cpp_out=lite:${fresh} --include_imports
                          --descriptor_set_out=${fresh}/descriptor_set ${protos}
                  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} COMMAND_ERROR_IS_FATAL ANY)

  file(READ ${fresh}/descriptor_set descriptors HEX)
  string(REGEX REPLACE "(..)" "0x\\1," descriptors ${descriptors})
  file(WRITE ${fresh}/parser/proto/descriptor_set.inc "${descriptors}\n")
  list(TRANSFORM protos REPLACE "(.+)\\.proto" "#include \"\\1.pb.cc\"\n" OUTPUT_VARIABLE unit)
  file(WRITE ${fresh}/parser/proto/messages.cc ${unit})

  # A file that has not changed keeps its time, and so causes no rebuild.
  file(GLOB_RECURSE files RELATIVE ${fresh} ${fresh}/parser/*)
  file(MAKE_DIRECTORY ${hlo_generated_folder}/parser/proto)
  foreach(file IN LISTS files)
    file(COPY_FILE ${fresh}/${file} ${hlo_generated_folder}/${file} ONLY_IF_DIFFERENT)
  endforeach()
endfunction()

_hlo_generate_messages()
add_library(hlo_messages OBJECT ${hlo_generated_folder}/parser/proto/messages.cc)
target_include_directories(hlo_messages SYSTEM PUBLIC ${hlo_generated_folder})
target_link_libraries(hlo_messages PUBLIC protobuf::libprotobuf)
# Little time is spent in this code, and neither warnings nor clang-tidy apply to it.
target_compile_options(hlo_messages PRIVATE -w $<$<CONFIG:Release>:-O1>)
set_target_properties(hlo_messages PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
