#include "delegates/htp/damage.h"

#include <string_view>

#include "base/errors.h"

namespace baton::htp {
namespace {

std::string_view Describe(Damage damage) {
  switch (damage) {
    case Damage::kNotABinary:
      return "it does not start as one does";
    case Damage::kOtherVersion:
      return "it is of another version of the format";
    case Damage::kWrongSize:
      return "it is not as long as its header says";
    case Damage::kWrongChecksum:
      return "its checksum is wrong";
    case Damage::kBadHeader:
      return "its header is out of bounds";
    default:
      return "one of its commands is out of bounds";
  }
}

}  // namespace

Status StatusOf(Damage damage) {
  if (damage == Damage::kNone) return {};
  return InvalidArgument("the context binary is damaged: ", Describe(damage));
}

}  // namespace baton::htp
