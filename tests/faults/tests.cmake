baton_test(faults baton_cli)
target_sources(faults_test PRIVATE onnx/writer.cc $<TARGET_OBJECTS:baton_tflite_api>)
# The calls of the library and the command go to injection.cc. Those of the system's own do not.
foreach(function calloc malloc free mmap munmap pthread_create pthread_join
    open write fsync close linkat rename socketpair memfd_create posix_spawn send)
  target_link_options(faults_test PRIVATE LINKER:--wrap=${function})
endforeach()
