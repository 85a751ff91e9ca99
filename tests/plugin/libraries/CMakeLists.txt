# The faulty plugin needs no test framework, so scripts/build can make it too.

# The example under another entry point, as an app that links several plugins would build it.
add_library(baton_renamed_example OBJECT ${PROJECT_SOURCE_DIR}/examples/plugin/example_delegate.c)
target_compile_definitions(baton_renamed_example PRIVATE BatonGetPlugin=GetExamplePlugin)
target_link_libraries(baton_renamed_example PRIVATE baton_options m)

add_library(baton_faulty_delegate MODULE faulty_delegate.cc)
target_link_libraries(baton_faulty_delegate PRIVATE baton_options baton_renamed_example)

if(BATON_BUILD_TESTS)
  add_library(baton_future_delegate MODULE future_delegate.c)
  target_link_libraries(baton_future_delegate PRIVATE baton_options)
  add_library(baton_no_delegate MODULE)
  target_link_libraries(baton_no_delegate PRIVATE baton_renamed_example)
  set_target_properties(baton_future_delegate baton_no_delegate PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  # The header must stay plain C99.
  set_target_properties(baton_future_delegate PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
endif()
