// Takes the place of hexagon_transport.cc in a build without BATON_HEXAGON.
#include "base/errors.h"
#include "delegates/htp/transport.h"

namespace baton::htp {

Result<Connector> OnHexagon() {
  return Unimplemented(
      "Baton was built without the executor for Hexagon; use target=host, which gives the same "
      "bytes, or build Baton on Linux with clang-19 and lld-19 installed and -DBATON_HEXAGON=ON");
}

}  // namespace baton::htp
