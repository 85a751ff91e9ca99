baton_layer(base
  SOURCES ascii.cc bytes.cc digest.cc draft_file.cc errors.cc interruption.cc mapped_file.cc
    memory_budget.cc paging.cc text.cc utf8.cc
  USES baton_xxhash)
baton_for_speed(digest.cc)
if(BATON_SANITIZERS MATCHES address)
  target_compile_definitions(baton_base PRIVATE BATON_ADDRESS_SANITIZER)
endif()
