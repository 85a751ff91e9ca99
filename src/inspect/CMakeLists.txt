baton_layer(inspect
  SOURCES
    dump.cc
    operators.cc
    profile.cc
    work.cc
  ABOVE backend graph runtime
  USES absl::str_format absl::strings)
