baton_layer(passes
  SOURCES
    affine.cc
    calls.cc
    canonicalize.cc
    fold_constants.cc
    formulas.cc
    half_weights.cc
    inline_composites.cc
    integer_operands.cc
    layout.cc
    origins.cc
    pin_channels.cc
    quantize_groups.cc
    reshapes.cc
    rewrite.cc
    unused_nodes.cc
  ABOVE builder graph reference)
