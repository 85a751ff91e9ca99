#include "export/rules.h"

#include <algorithm>
#include <span>

#include "export/rules/families.h"

namespace baton::tflite {

const Rule* FindRule(Op op) {
  for (const std::span<const Rule> family :
       {ArithmeticRules(), LayerRules(), MovementRules(), RecurrentRules(), StablehloRules()}) {
    const auto found = std::ranges::find(family, op, &Rule::op);
    if (found != family.end()) return &*found;
  }
  return nullptr;
}

}  // namespace baton::tflite
