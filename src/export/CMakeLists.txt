baton_layer(export
  SOURCES decompositions.cc draft.cc option_formats.cc rules.cc tflite.cc translation.cc
    rules/arithmetic.cc rules/families.cc rules/layers.cc rules/movement.cc rules/recurrent.cc
    rules/stablehlo.cc
  ABOVE graph reference
  USES baton_schema_tflite)
