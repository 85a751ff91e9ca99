# How Baton's own code is compiled. Every target here links baton_options privately.

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
  endif()
  find_program(BATON_CCACHE ccache)
  if(BATON_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
    set(CMAKE_CXX_COMPILER_LAUNCHER ${BATON_CCACHE})
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_library(baton_options INTERFACE)
target_include_directories(baton_options INTERFACE
  ${PROJECT_SOURCE_DIR}
  ${PROJECT_SOURCE_DIR}/include
  ${PROJECT_SOURCE_DIR}/src)
target_compile_options(baton_options INTERFACE
  -Wall -Wextra -Wpedantic -Wshadow $<$<COMPILE_LANGUAGE:CXX>:-Wnon-virtual-dtor>
  $<$<BOOL:${BATON_WERROR}>:-Werror>
  # Quantized results are the same bytes everywhere only if no multiply and add are fused unasked.
  -ffp-contract=off
  -fno-math-errno)
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 19)
  # It blames each stable_sort for a deprecated call inside libstdc++ 12.
  target_compile_options(baton_options INTERFACE -Wno-deprecated-declarations)
endif()
# Or a static link would merge these libraries' inline functions with those of the app's versions.
foreach(namespace Eigen flatbuffers flexbuffers protozero)
  target_compile_definitions(baton_options INTERFACE ${namespace}=baton_${namespace})
endforeach()

if(BATON_SANITIZERS)
  add_compile_options(-fsanitize=${BATON_SANITIZERS} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${BATON_SANITIZERS})
  if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang") # A C program needs their C++ runtime too.
    add_link_options(--driver-mode=g++)
  endif()
  # Checks indices into spans, which may be out of range and yet inside an arena or a mapped file.
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  # GCC's manual warns that the instrumentation makes this warning misfire, as it does on optionals.
  target_compile_options(baton_options INTERFACE
    $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
endif()

# For the code that a fuzzer should steer through, which leaves out the tests.
set(baton_coverage $<$<BOOL:${BATON_BUILD_FUZZERS}>:-fsanitize=fuzzer-no-link>)
