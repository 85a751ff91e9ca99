// A plugin for a later version of the interface, of whose table Baton may read only the version.

#include "baton/plugin.h"

const BatonPlugin* BatonGetPlugin(void) {
  static const BatonPlugin kPlugin = {.version = BATON_PLUGIN_VERSION + 1};
  return &kPlugin;
}
