# Oclgrind is preloaded, which a sanitizer's runtime does not allow.
if(BATON_SANITIZERS)
  return()
endif()

set(oclgrind ${CMAKE_CURRENT_LIST_DIR}/under-oclgrind)
set(sample GpuSmoke.* GpuProducts.ConvolvesWithAnyWindow GpuProducts.MultipliesATensorByItself)
# These have no kernels of their own, and are not for an interpreter.
string(JOIN : unsuited
  GpuDelegation.RunsInterpretersOfOneModelAtOnce/*  # It aborts if two threads launch at once.
  GpuDelegation.CompilesAndTunesNothingFromAWarmCache/*  # Only a very long launch is tuned.
  GpuLeaks.*)  # It would measure Oclgrind's memory.
foreach(route opencl images)
  list(TRANSFORM sample APPEND /${route} OUTPUT_VARIABLE patterns)
  list(JOIN patterns : patterns)
  add_test(NAME Oclgrind.ReportsNothing/${route}
    COMMAND ${oclgrind} $<TARGET_FILE:gpu_test> ${patterns} */${route}-${unsuited})
  set_tests_properties(Oclgrind.ReportsNothing/${route} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 3600)
endforeach()

# Without this, a run that passed Oclgrind by and reached another driver would look clean.
add_test(NAME Oclgrind.ReportsAReadOutOfBounds
  COMMAND ${oclgrind} $<TARGET_FILE:gpu_opencl_test> *.DISABLED_ReadsOutOfBounds)
set_tests_properties(Oclgrind.ReportsAReadOutOfBounds PROPERTIES
  SKIP_RETURN_CODE 77
  ENVIRONMENT GTEST_ALSO_RUN_DISABLED_TESTS=1
  PASS_REGULAR_EXPRESSION "Oclgrind reported:.*Invalid read")
