baton_layer(builder
  SOURCES arithmetic.cc axiswise.cc builder.cc lists.cc movement.cc outline.cc outline_rules.cc
          quantization.cc value.cc
  ABOVE graph reference)
