#include "tests/faults/app.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>

#include <gmock/gmock.h>

#include "base/errors.h"
#include "baton/c_api.h"
#include "baton/compile.h"
#include "baton/interpreter.h"
#include "tests/faults/injection.h"

namespace baton::test {
namespace {

template <typename T>
std::span<T> As(std::span<std::byte> bytes) {
  return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
}

// Wider integers may be indices, and stay zero.
void Fill(DataType type, std::span<std::byte> bytes) {
  int count = 0;
  if (type == DataType::kFloat32) {
    std::ranges::generate(As<float>(bytes), [&] { return (++count % 7) * 0.125F; });
  } else if (type == DataType::kInt8) {
    std::ranges::generate(As<int8_t>(bytes), [&] { return ++count * 37; });
  }
}

void Append(DataType type, std::span<std::byte> bytes, std::vector<double>& numbers) {
  if (type == DataType::kFloat32) {
    for (float real : As<float>(bytes)) numbers.push_back(real);
  } else if (type == DataType::kInt8) {
    for (int8_t step : As<int8_t>(bytes)) numbers.push_back(step / 256.0);
  } else {
    for (uint8_t byte : As<uint8_t>(bytes)) numbers.push_back(byte);
  }
}

void CxxStep(FunctionRef<Status()> call) {
  Persist([&] {
    Status status;
    Injection::Expose([&] { status = call(); });
    return status;
  });
}

void CStep(FunctionRef<BatonError*()> call) {
  Persist([&] {
    BatonError* error = nullptr;
    Injection::Expose([&] { error = call(); });
    if (error == nullptr) return Status();
    Status status(static_cast<StatusCode>(baton_error_code(error)), baton_error_message(error));
    baton_error_destroy(error);
    return status;
  });
}

std::vector<double> RunInCxx(const App& app) {
  DelegateOptions settings;
  if (app.on_hexagon) settings.settings["target"] = "hexagon";
  InterpreterOptions options = {.threads = 2, .cache_directory = app.cache_directory};
  // The app's own containers throw, so they are made before the faults begin.
  const std::vector<std::string> names = {app.delegate};
  const std::vector<InputShape> shapes = {{0, app.new_shape}};
  std::optional<Model> model;
  std::optional<Interpreter> interpreter;
  std::vector<double> results;
  const auto run = [&] {
    CxxStep([&] {
      interpreter->ResetState();
      for (int i = 0; i < interpreter->input_count(); ++i) {
        Fill(interpreter->input(i).type(), interpreter->input(i).bytes());
      }
      return interpreter->Invoke();
    });
    for (int i = 0; !::testing::Test::HasFailure() && i < interpreter->output_count(); ++i) {
      Append(interpreter->output(i).type(), interpreter->output(i).bytes(), results);
    }
  };

  CxxStep([&]() -> Status {
    BATON_ASSIGN_OR_RETURN(options.delegates, OpenDelegates(names, settings));
    BATON_ASSIGN_OR_RETURN(model, Model::FromFile(app.model));
    return {};
  });
  CxxStep([&]() -> Status {
    BATON_ASSIGN_OR_RETURN(interpreter, Interpreter::Create(*model, options));
    return {};
  });
  run();
  if (!app.new_shape.empty()) {
    CxxStep([&] { return interpreter->Resize(shapes); });
    run();
  }
  if (!app.compiled_file.empty()) {
    CxxStep([&] { return WriteCompiledFile(*interpreter, app.compiled_file).status(); });
  }
  Injection::Expose([&] { interpreter.reset(); });
  return results;
}

std::vector<double> RunInC(const App& app) {
  const char* const target = "target=hexagon";
  BatonDelegateOptions settings = {};
  settings.struct_size = sizeof(settings);
  settings.settings = &target;
  settings.setting_count = app.on_hexagon ? 1 : 0;
  BatonDelegate* delegate = nullptr;
  BatonModel* model = nullptr;
  BatonInterpreter* interpreter = nullptr;
  BatonInterpreterOptions options = {};
  options.struct_size = sizeof(options);
  options.threads = 2;
  options.delegates = &delegate;
  options.delegate_count = 1;
  options.cache_directory = app.cache_directory.c_str();
  std::vector<double> results;
  const auto visit = [&](auto count_of, auto tensor_at, const auto& use) {
    int32_t count = 0;
    CStep([&] { return count_of(interpreter, &count); });
    for (int32_t i = 0; i < count; ++i) {
      const BatonTensor* tensor = nullptr;
      CStep([&] { return tensor_at(interpreter, i, &tensor); });
      if (tensor == nullptr) return;
      use(static_cast<DataType>(tensor->type),
          std::span(static_cast<std::byte*>(tensor->data), tensor->bytes));
    }
  };
  const auto run = [&] {
    visit(baton_interpreter_input_count, baton_interpreter_input, Fill);
    CStep([&] {
      BatonError* const error = baton_interpreter_reset_state(interpreter);
      return error != nullptr ? error : baton_interpreter_invoke(interpreter);
    });
    visit(baton_interpreter_output_count, baton_interpreter_output,
          [&](DataType type, std::span<std::byte> bytes) { Append(type, bytes, results); });
  };

  CStep([&] { return baton_delegate_open(app.delegate, &settings, &delegate); });
  CStep([&] { return baton_model_from_file(app.model.c_str(), nullptr, &model); });
  CStep([&] { return baton_interpreter_create(model, &options, &interpreter); });
  run();
  if (!app.new_shape.empty()) {
    const auto rank = static_cast<int32_t>(app.new_shape.size());
    CStep(
        [&] { return baton_interpreter_resize_input(interpreter, 0, app.new_shape.data(), rank); });
    run();
  }
  if (const char* path = app.compiled_file.c_str(); *path != '\0') {
    CStep(
        [&] { return baton_interpreter_write_compiled_file(interpreter, path, nullptr, nullptr); });
  }
  Injection::Expose([&] {
    baton_interpreter_destroy(interpreter);
    baton_model_destroy(model);
    baton_delegate_destroy(delegate);
  });
  return results;
}

}  // namespace

std::vector<double> App::Run() const { return api == Api::kC ? RunInC(*this) : RunInCxx(*this); }

void ExpectSameResults(const std::vector<double>& actual, const std::vector<double>& expected) {
  if (::testing::Test::HasFailure()) return;
  ASSERT_FALSE(expected.empty());
  EXPECT_THAT(actual, ::testing::Pointwise(::testing::NanSensitiveDoubleNear(0.01), expected));
}

}  // namespace baton::test
