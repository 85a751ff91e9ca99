// Every Vulkan instance that this program creates has the validation layers, if they are installed,
// and any message from them fails the test that is running.
#pragma once

namespace baton::test {

bool HasValidationLayers();

}  // namespace baton::test
