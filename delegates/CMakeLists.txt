baton_layer(delegates SOURCES registry.cc ABOVE backend base)
