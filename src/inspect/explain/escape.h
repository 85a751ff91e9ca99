// Names come from files, and reasons from plugins. These make them harmless, and valid UTF-8: each
// byte that is not part of a character becomes U+FFFD.
#pragma once

#include <string>
#include <string_view>

namespace baton {

// With its quotes. It may also stand in JavaScript, and in an HTML script element.
std::string JsonString(std::string_view text);

// On one line, and with nothing that drives a terminal. Unlike Printable, it leaves quotes alone.
std::string OneLine(std::string_view text);

}  // namespace baton
