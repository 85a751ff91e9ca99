// How text and errors come back from a plugin.
#pragma once

#include <cstdarg>
#include <exception>
#include <string>

#include "base/function_ref.h"
#include "baton/log.h"
#include "baton/plugin.h"
#include "baton/status.h"

namespace baton::plugin {

// A plugin's text, with spaces for its control codes. Null is empty.
std::string OneLine(const char* text);
[[gnu::format(printf, 1, 0)]] std::string FormatLine(const char* format, va_list arguments);

// Keeps an exception in one of Baton's callbacks from unwinding through the plugin that called it.
class Trap {
 public:
  void Run(FunctionRef<void()> callback) noexcept;
  // Throws the first one that it caught, if any. That is for when the plugin has returned.
  void Rethrow() const;

 private:
  std::exception_ptr caught_;
};

// One call of a function that can fail. It allocates nothing unless the plugin says something.
class Call {
 public:
  explicit Call(const Logger* log = nullptr) : log_(log) {}
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  const BatonPluginCall* get() const { return &callbacks_; }

  // What the function returned, with the message that it left. It may throw, so whatever the
  // function made must have an owner by then.
  Status Finish(BatonPluginStatus status) const;

 private:
  static BatonPluginStatus Fail(const BatonPluginCall* call, BatonPluginStatus status,
                                const char* format, ...) BATON_PLUGIN_PRINTF(3);
  static void Log(const BatonPluginCall* call, const char* format, ...) BATON_PLUGIN_PRINTF(2);

  const BatonPluginCall callbacks_ = {sizeof(BatonPluginCall), this, Fail, Log};
  const Logger* log_;
  std::string message_;
  Trap trap_;
};

// Owns one of a plugin's objects from the moment that it is made. Null is as good as any other.
class Handle {
 public:
  using Destroyer = void (*)(void*);

  Handle() = default;
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() {
    if (destroy_ != nullptr) destroy_(object_);
  }

  // To be called once. `destroy` may be null.
  Status Make(Destroyer destroy,
              FunctionRef<BatonPluginStatus(void** object, const BatonPluginCall* call)> make,
              const Logger* log = nullptr);

  void* get() const { return object_; }

 private:
  void* object_ = nullptr;
  Destroyer destroy_ = nullptr;
};

}  // namespace baton::plugin
