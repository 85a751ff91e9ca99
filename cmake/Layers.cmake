include(Batches)

set(baton_optimized $<CONFIG:Release,RelWithDebInfo>)

# baton_layer(NAME [FOR_SPEED] SOURCES file... [ABOVE layer...] [USES library...])
#
# Declares the target baton_NAME: one layer of the library, the layers that it may include from, and
# the outside libraries that it uses. It is optimized for size, unless a run spends its time there.
function(baton_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "FOR_SPEED" "" "SOURCES;ABOVE;USES")
  list(TRANSFORM layer_ABOVE PREPEND baton_)
  add_library(baton_${name} OBJECT ${layer_SOURCES})
  target_link_libraries(baton_${name} PRIVATE baton_options ${layer_ABOVE} ${layer_USES})
  target_compile_options(baton_${name} PRIVATE -ffunction-sections -fdata-sections ${baton_coverage})
  if(NOT layer_FOR_SPEED)
    target_compile_options(baton_${name} PRIVATE $<${baton_optimized}:-Os>)
  endif()
  if(BATON_BUILD_FUZZERS AND layer_FOR_SPEED)
    # Telling the fuzzer of each comparison would make the loops over elements many times slower.
    target_compile_options(baton_${name} PRIVATE -fno-sanitize-coverage=trace-cmp)
  endif()
  baton_compile_in_batches(baton_${name})
  set_property(GLOBAL APPEND PROPERTY BATON_LAYERS baton_${name})
endfunction()

# For the files of such a layer that loop over a tensor's elements.
function(baton_for_speed)
  set_property(SOURCE ${ARGN} APPEND PROPERTY COMPILE_OPTIONS $<${baton_optimized}:-O3>)
endfunction()
