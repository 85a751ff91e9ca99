file(GLOB compiler CONFIGURE_DEPENDS compiler/*.cc compiler/builders/*.cc)
file(GLOB executor CONFIGURE_DEPENDS executor/*.cc)
file(GLOB kernels CONFIGURE_DEPENDS executor/kernels/*.cc)

baton_layer(htp
  SOURCES
    host_transport.cc
    htp_delegate.cc
    ports.cc
    program.cc
    ${compiler}
    ${executor}
  ABOVE backend builder graph passes reference
  USES absl::strings)

# baton_htp_kernels(ISA [flag...]): the executor's kernels for one of the host's instruction sets.
function(baton_htp_kernels isa)
  baton_layer(htp_${isa} SOURCES ${kernels})
  target_compile_definitions(baton_htp_${isa} PRIVATE BATON_HTP_ISA=${isa})
  target_compile_options(baton_htp_${isa} PRIVATE ${ARGN})
endfunction()

baton_htp_kernels(portable)
if(BATON_X86_64)
  baton_htp_kernels(avx2 -mavx2)
  baton_htp_kernels(avx512 -mavx512bw -mavx512vl)
  baton_htp_kernels(avx512vnni -mavx512bw -mavx512vl -mavx512vnni)
endif()
