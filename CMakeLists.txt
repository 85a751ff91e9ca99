cmake_minimum_required(VERSION 3.22)
project(baton
  VERSION 0.1.0
  DESCRIPTION "An embeddable inference runtime with pluggable delegates"
  LANGUAGES C CXX)

option(BATON_IMPORT_EXECUTORCH "Read ExecuTorch .pte programs" ON)
option(BATON_IMPORT_TFLITE "Read .tflite models" ON)
option(BATON_IMPORT_ONNX "Read .onnx models" ON)
option(BATON_HTP "Build the HTP-style backend" ON)
option(BATON_BUILD_CLI "Build the baton command" ${PROJECT_IS_TOP_LEVEL})
option(BATON_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(BATON_BUILD_BENCHMARKS "Build the microbenchmarks" ${PROJECT_IS_TOP_LEVEL})
option(BATON_WERROR "Treat warnings as errors" OFF)
set(BATON_SANITIZERS "" CACHE STRING "What to pass to -fsanitize=, such as address,undefined")

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(Options)
include(Dependencies)
include(Layers)

# From the bottom up: each layer includes only from those before it.
add_subdirectory(schema)
add_subdirectory(src/base)
add_subdirectory(src/graph)
add_subdirectory(kernels/reference)
add_subdirectory(src/builder)
add_subdirectory(src/passes)
add_subdirectory(src/import)
add_subdirectory(src/export)
add_subdirectory(src/backend)
add_subdirectory(kernels/micro)
add_subdirectory(kernels/cpu)
add_subdirectory(delegates)
add_subdirectory(src/runtime)
add_subdirectory(src/inspect)

baton_library(baton SHARED)
baton_library(baton_static STATIC)
add_library(baton::baton ALIAS baton)
set_target_properties(baton PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR})

if(BATON_BUILD_CLI)
  add_subdirectory(src/cli)
endif()
if(PROJECT_IS_TOP_LEVEL OR BATON_BUILD_TESTS)
  add_subdirectory(examples/plugin)
  target_link_libraries(baton_example_delegate PRIVATE baton_options)
  add_subdirectory(tests/plugin/libraries)
endif()
if(BATON_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(BATON_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
