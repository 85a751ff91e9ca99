#include <string>
#include <string_view>

#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>

#include "base/text.h"
#include "baton/explain.h"
#include "explain_page.h"
#include "inspect/explain/escape.h"

namespace baton {
namespace {

// How a Content-Security-Policy names the one script or style sheet that it allows.
std::string HashSource(const char* hexadecimal) {
  return Text("sha256-", absl::Base64Escape(absl::HexStringToBytes(hexadecimal)));
}

}  // namespace

std::string ToHtml(const Explanation& explanation, std::string_view title) {
  // It makes one pass, so a name that looks like a placeholder stays as it is.
  return absl::StrReplaceAll(page::kMarkup, {{"{{style}}", page::kStyle},
                                             {"{{style_hash}}", HashSource(page::kStyleSha256)},
                                             {"{{script}}", page::kScript},
                                             {"{{script_hash}}", HashSource(page::kScriptSha256)},
                                             {"{{title}}", JsonString(title)},
                                             {"{{explanation}}", ToJson(explanation)}});
}

}  // namespace baton
