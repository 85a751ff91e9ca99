#include "delegates/htp/compiler/lowering.h"

namespace baton::htp {
namespace {

Status Reshape(Builder& builder) {
  builder.SetOutput(0, builder.Input(0));
  return {};
}

constexpr Lowering kMovement[] = {
    {Op::kExpandDims, Reshape},
    {Op::kIdentity, Reshape},
    {Op::kReshape, Reshape},
    {Op::kSqueeze, Reshape},
};

}  // namespace

std::span<const Lowering> MovementLowerings() { return kMovement; }

}  // namespace baton::htp
