# The linker keeps one copy of each inline function, which may be that of a newer instruction set.
# So the kernels define none outside their own namespace, even where the compiler inlines nothing.
get_target_property(kernels baton_htp_portable SOURCES)
add_library(htp_unoptimized_kernels OBJECT ${kernels})
target_link_libraries(htp_unoptimized_kernels PRIVATE baton_options)
target_compile_definitions(htp_unoptimized_kernels PRIVATE BATON_HTP_ISA=unoptimized)
target_compile_options(htp_unoptimized_kernels PRIVATE -O0)
add_dependencies(htp_test htp_unoptimized_kernels)

add_test(NAME HtpKernels.ShareNoCodeBetweenInstructionSets
  COMMAND sh -c [["$0" -g "$@" | grep ' [TW] _*Z' | sed 's/.*11unoptimized.*/own/' | sort -u]]
    ${CMAKE_NM} $<TARGET_OBJECTS:htp_unoptimized_kernels>
  COMMAND_EXPAND_LISTS)
set_tests_properties(HtpKernels.ShareNoCodeBetweenInstructionSets PROPERTIES
  PASS_REGULAR_EXPRESSION "^own\n$")
