baton_test(faults baton_cli)
target_sources(faults_test PRIVATE onnx/writer.cc $<TARGET_OBJECTS:baton_tflite_api>)
add_dependencies(faults_test baton_example_delegate)
target_compile_definitions(faults_test
  PRIVATE BATON_EXAMPLE_PLUGIN="$<TARGET_FILE:baton_example_delegate>")
# The calls of the library and the command go to injection.cc. Those of the system's own do not.
foreach(function calloc malloc free mmap munmap pthread_create pthread_join
    open write fsync close linkat rename socketpair memfd_create posix_spawn send)
  target_link_options(faults_test PRIVATE LINKER:--wrap=${function})
endforeach()
