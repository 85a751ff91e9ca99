// Every Vulkan instance that this program creates has the validation layers, if they are installed,
// and any message from them fails the test that is running.
#pragma once

namespace baton::test {

bool HasValidationLayers();

// While a test has this false, new instances go without them.
inline bool validates_vulkan = true;

}  // namespace baton::test
