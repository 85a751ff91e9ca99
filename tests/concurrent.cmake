# For ThreadSanitizer: one program of the files whose tests run several threads at once. The GPU's
# are not among them, because it cannot see how a driver orders its own threads.
set(sources
  backend/thread_pool_test.cc
  backend/weight_store_test.cc
  c_api/custom_operator_test.cc
  cache/directory_test.cc
  cpu/comparison.cc
  cpu/random_graph_test.cc
  htp/delegate_test.cc
  htp/fixture.cc
  htp/quantized_graph.cc
  runtime/control_flow_test.cc
  runtime/sharing_test.cc
  tflite_api/cancel_test.cc)
baton_test_program(concurrent_test ${sources} $<TARGET_OBJECTS:baton_tflite_api>)
target_link_libraries(concurrent_test PRIVATE baton_schema_cache)
target_include_directories(concurrent_test PRIVATE ${PROJECT_BINARY_DIR}/include)
