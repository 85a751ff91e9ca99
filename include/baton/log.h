#pragma once

#include <functional>
#include <string_view>

namespace baton {

enum class LogLevel {
  kDetail = 0,   // Progress, such as a compiler's stages.
  kWarning = 1,  // Something failed, and Baton found a way round it.
};

// Receives one line at a time, without its newline, on the thread that called Baton. Baton itself
// prints nothing.
using Logger = std::function<void(LogLevel level, std::string_view message)>;

}  // namespace baton
