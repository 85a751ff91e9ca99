// How text and errors come back from a plugin.
#pragma once

#include <cstdarg>
#include <string>

#include "baton/log.h"
#include "baton/plugin.h"
#include "baton/status.h"

namespace baton::plugin {

// A plugin's text, with spaces for its control codes. Null is empty.
std::string OneLine(const char* text);
[[gnu::format(printf, 1, 0)]] std::string FormatLine(const char* format, va_list arguments);

// One call of a function that can fail. It allocates nothing unless the plugin says something.
class Call {
 public:
  explicit Call(const Logger* log = nullptr) : log_(log) {}
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  const BatonPluginCall* get() const { return &callbacks_; }

  // What the function returned, with the message that it left.
  Status Finish(BatonPluginStatus status) const;

 private:
  static BatonPluginStatus Fail(const BatonPluginCall* call, BatonPluginStatus status,
                                const char* format, ...) BATON_PLUGIN_PRINTF(3);
  static void Log(const BatonPluginCall* call, const char* format, ...) BATON_PLUGIN_PRINTF(2);

  const BatonPluginCall callbacks_ = {sizeof(BatonPluginCall), this, Fail, Log};
  const Logger* log_;
  std::string message_;
};

}  // namespace baton::plugin
