#include "cli/formats/labels.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "base/ascii.h"
#include "base/errors.h"
#include "base/utf8.h"

namespace baton::cli {
namespace {

using Lines = std::vector<std::string>;

// `bytes` starts with a byte-order mark, and so does the result.
Result<std::string> Utf16ToUtf8(std::string_view bytes) {
  const Status damaged = InvalidArgument("its UTF-16 text is damaged");
  if (bytes.size() % 2 != 0) return damaged;
  const size_t high = bytes.starts_with('\xfe') ? 0 : 1;
  const auto unit = [&](size_t at) -> char32_t {
    if (at == bytes.size()) return 0;
    return static_cast<uint8_t>(bytes[at + high]) << 8 | static_cast<uint8_t>(bytes[at + 1 - high]);
  };
  std::string text;
  for (size_t at = 0; at < bytes.size(); at += 2) {
    char32_t code = unit(at);
    if ((code & 0xfc00) == 0xd800 && (unit(at + 2) & 0xfc00) == 0xdc00) {
      at += 2;
      code = 0x10000 + ((code & 0x3ff) << 10 | (unit(at) & 0x3ff));
    }
    if (!IsUnicode(code)) return damaged;
    text += EncodeUtf8(code);
  }
  return text;
}

bool IsPlainText(std::string_view line) {
  while (!line.empty()) {
    const Character character = TakeCharacter(line);
    if (!character.valid() || character.code == 0) return false;
  }
  return true;
}

Result<Lines> SplitLabelLines(std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  Lines lines;
  while (!text.empty()) {
    // Files that were joined have one at the start of each.
    while (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    if (!IsPlainText(line)) {
      return InvalidArgument(
          "line ", lines.size() + 1, ", ", Quoted(line),
          ", is not UTF-8 text; save the file as that, with a label on each line");
    }
    lines.push_back(CleanLabel(std::string(line)));
    text.remove_prefix(line.size());
    // Windows makes "\r\r\n" of a "\r\n" that is written as text.
    if (text.starts_with("\r\r\n")) text.remove_prefix(1);
    if (text.starts_with('\r')) text.remove_prefix(1);
    if (text.starts_with('\n')) text.remove_prefix(1);
  }
  while (!lines.empty() && lines.back().empty()) lines.pop_back();
  return lines;
}

// Of "7 cat", "7: cat", "7,cat", "7. cat" and the like.
std::optional<std::pair<int, std::string_view>> SplitIndex(std::string_view line) {
  const size_t digits = std::min(line.find_first_not_of("0123456789"), line.size());
  const std::optional<int> index = ParseNatural(line.substr(0, digits));
  if (!index) return {};
  line.remove_prefix(digits);
  if (line.empty()) return std::pair(*index, line);  // A class without a name.
  for (const std::string_view separator : {" - ", " : ", ". ", ") ", ":", ",", ";", " "}) {
    if (!line.starts_with(separator)) continue;
    return std::pair(*index, Trimmed(line.substr(separator.size())));
  }
  return {};
}

// Each label at the place that its leading index gives. Nothing if the numbers are part of the
// labels, as those of "20 km/h" and "2 stars" are: indices start at 0 or 1, leave few gaps, and are
// not what tells the labels apart.
std::optional<Lines> PlaceByIndex(const Lines& lines) {
  std::map<int64_t, std::string_view> by_index;
  std::set<std::string_view> distinct;
  for (const std::string& line : lines) {
    if (line.empty()) continue;
    const auto split = SplitIndex(line);
    if (!split || !by_index.insert(*split).second) return {};
    if (!split->second.empty()) distinct.insert(split->second);
  }
  const int64_t count = std::ssize(by_index);
  const int64_t first = by_index.begin()->first;
  const int64_t places = by_index.rbegin()->first - first + 1;
  if (first > 1 || places > 2 * count || 4 * std::ssize(distinct) < 3 * count) return {};
  Lines labels(places);
  for (const auto& [index, label] : by_index) labels[index - first] = label;
  return labels;
}

}  // namespace

std::string CleanLabel(std::string label) {
  std::ranges::replace(label, '\t', ' ');
  label = std::string(Trimmed(label));
  // Printable would also escape the apostrophe of "jack-o'-lantern".
  const bool is_safe =
      label == WithoutControlCodes(label) && std::ranges::none_of(label, IsControlCode);
  return is_safe ? label : Printable(label);
}

Result<std::vector<std::string>> ParseLabels(std::string_view file) {
  std::string decoded;
  if (file.starts_with("\xff\xfe") || file.starts_with("\xfe\xff")) {
    BATON_ASSIGN_OR_RETURN(decoded, Utf16ToUtf8(file));
    file = decoded;
  }
  BATON_ASSIGN_OR_RETURN(const Lines lines, SplitLabelLines(file));
  if (lines.empty()) return InvalidArgument("it holds no labels");
  return PlaceByIndex(lines).value_or(lines);
}

}  // namespace baton::cli
