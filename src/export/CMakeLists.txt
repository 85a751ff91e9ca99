baton_layer(export
  SOURCES decompositions.cc draft.cc option_formats.cc rules.cc tflite.cc translation.cc
  ABOVE graph reference
  USES baton_schema_tflite)
