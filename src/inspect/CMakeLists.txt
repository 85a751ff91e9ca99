baton_layer(inspect
  SOURCES
    dump.cc
    explain/escape.cc
    explain/explain.cc
    explain/json.cc
    explain/text.cc
    operators.cc
    profile.cc
    work.cc
  ABOVE backend graph runtime
  USES absl::str_format absl::strings)
