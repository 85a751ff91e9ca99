#include "inspect/seeded_data.h"

#include <cmath>
#include <random>

namespace baton {

// The standard fixes the generator's numbers but not its distributions', so none is used here.
void FillAtRandom(const Elements& elements, int seed) {
  std::mt19937 random(seed);
  if (elements.quantized()) {
    for (std::byte& byte : elements.bytes()) byte = static_cast<std::byte>(random());
    return;
  }
  for (int64_t i = 0; i < elements.size(); ++i) {
    const double unit = static_cast<double>(random()) / std::mt19937::max();
    elements.Set(i, elements.integral() ? std::round(unit) : 2 * unit - 1);
  }
}

}  // namespace baton
