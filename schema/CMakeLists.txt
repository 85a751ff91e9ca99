# baton_schema_tflite provides "schema/NAME_generated.h" for each schema of .tflite files.
set(generated ${CMAKE_CURRENT_BINARY_DIR}/include)
foreach(name tflite tflite_metadata)
  add_custom_command(
    OUTPUT ${generated}/schema/${name}_generated.h
    COMMAND flatbuffers::flatc --cpp --scoped-enums --gen-object-api --reflect-names --no-warnings
            -o ${generated}/schema ${CMAKE_CURRENT_SOURCE_DIR}/${name}.fbs
    DEPENDS ${name}.fbs
    VERBATIM)
  list(APPEND headers ${generated}/schema/${name}_generated.h)
endforeach()
add_library(baton_schema_tflite INTERFACE ${headers})
# Only FlatBuffers' headers are needed, not its library.
target_include_directories(baton_schema_tflite SYSTEM INTERFACE
  ${generated}
  $<TARGET_PROPERTY:flatbuffers::flatbuffers,INTERFACE_INCLUDE_DIRECTORIES>)
