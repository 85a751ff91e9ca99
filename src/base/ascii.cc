#include "base/ascii.h"

#ifdef __APPLE__
#include <xlocale.h>
#endif

#include <algorithm>
#include <charconv>
#include <clocale>
#include <cstdarg>
#include <cstdio>

#include "base/cleanup.h"

namespace baton {

std::string Lowercase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::string_view Trimmed(std::string_view text) {
  constexpr std::string_view kWhiteSpace = " \t\n\v\f\r";
  const size_t first = text.find_first_not_of(kWhiteSpace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kWhiteSpace) + 1 - first);
}

std::vector<std::string_view> NonblankParts(std::string_view text, char separator) {
  std::vector<std::string_view> fields;
  while (!text.empty()) {
    const std::string_view field = text.substr(0, text.find(separator));
    if (!Trimmed(field).empty()) fields.push_back(field);
    text.remove_prefix(std::min(field.size() + 1, text.size()));
  }
  return fields;
}

std::optional<int> ParseNatural(std::string_view text) {
  const std::string_view digits = Trimmed(text);
  int number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  if (error != std::errc() || end != digits.data() + digits.size() || number < 0) return {};
  return number;
}

std::string Formatted(const char* format, ...) {
  // The app's locale may write a decimal comma, which JSON and shaders do not take.
  static const auto kPlainLocale = newlocale(LC_ALL_MASK, "C", nullptr);
  const Cleanup restore([callers = uselocale(kPlainLocale)] { uselocale(callers); });
  va_list arguments;
  va_start(arguments, format);
  const int size = std::vsnprintf(nullptr, 0, format, arguments);
  va_end(arguments);
  std::string text(std::max(size, 0), '\0');
  va_start(arguments, format);
  std::vsnprintf(text.data(), text.size() + 1, format, arguments);
  va_end(arguments);
  return text;
}

}  // namespace baton
