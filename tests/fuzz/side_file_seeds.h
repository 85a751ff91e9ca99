#pragma once

namespace baton::fuzz {

// A compiled file also holds the files beside its model, which no other fuzzer can give one.
void OfferModelsWithSideFiles();

}  // namespace baton::fuzz
