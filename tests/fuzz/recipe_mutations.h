#pragma once

#include "tests/fuzz/target.h"
#include "tests/support/recipe.h"

namespace baton::fuzz {

// Makes one change that often leaves the graphs valid. With an `other`, that is to append it.
void MutateRecipe(test::Recipe& recipe, const test::Recipe& other, Random& random);

}  // namespace baton::fuzz
