baton_layer(base
  SOURCES bytes.cc digest.cc draft_file.cc errors.cc mapped_file.cc text.cc
  USES absl::cleanup absl::strings baton_xxhash)
