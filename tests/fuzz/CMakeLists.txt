# Without BATON_BUILD_FUZZERS these are declared only for the lint.
if(NOT BATON_BUILD_FUZZERS)
  set_property(DIRECTORY PROPERTY EXCLUDE_FROM_ALL ON)
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_library(baton_fuzzing STATIC
  backends.cc exercise.cc guarded_run.cc hostile.cc
  $<TARGET_OBJECTS:baton_renamed_example>)
target_link_libraries(baton_fuzzing
  PUBLIC baton_test_support baton_cli baton_protozero baton_schema_cache)
baton_compile_in_batches(baton_fuzzing)

# Apart, because the writers of ONNX and of TFLite cannot be in one translation unit.
add_library(baton_side_file_seeds OBJECT side_file_seeds.cc ../onnx/writer.cc)
target_link_libraries(baton_side_file_seeds PUBLIC baton_fuzzing)
target_compile_definitions(baton_side_file_seeds PUBLIC BATON_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

add_executable(derive_seeds derive_seeds.cc)
target_link_libraries(derive_seeds PRIVATE baton_side_file_seeds)

add_library(baton_fuzzer_main OBJECT main.cc mutations.cc recipe_mutations.cc)
target_link_libraries(baton_fuzzer_main PUBLIC baton_fuzzing)
baton_compile_in_batches(baton_fuzzer_main)

function(baton_fuzzer name source)
  add_executable(fuzz_${name} targets/${source}.cc)
  target_link_libraries(fuzz_${name} PRIVATE baton_fuzzer_main)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endfunction()

baton_fuzzer(tflite flatbuffer_model)
baton_fuzzer(pte flatbuffer_model)
foreach(name compiled_file context_binary graph input_file metadata onnx)
  baton_fuzzer(${name} ${name})
endforeach()
