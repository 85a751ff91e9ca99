#include "baton/c/inspect.h"

#include <string>

#include "baton/explain.h"
#include "baton/inspect.h"
#include "c_api/interpreter_handle.h"
#include "c_api/report.h"
#include "c_api/scope.h"

namespace {

std::string Render(const Explanation& explanation, BatonExplainFormat format, const char* title) {
  if (format == kBatonExplainJson) return ToJson(explanation);
  if (format == kBatonExplainHtml) return ToHtml(explanation, OrEmpty(title));
  return ToText(explanation, /*each_node=*/format == kBatonExplainEachNode);
}

BatonKernelTime DescribeKernel(const KernelTime& kernel, Report& parts) {
  return {.struct_size = sizeof(BatonKernelTime),
          .name = parts.Copy(kernel.name),
          .algorithm = parts.Copy(kernel.algorithm),
          .output_rank = CountOf(kernel.output_shape),
          .output_dims = parts.Array(kernel.output_shape),
          .multiply_accumulates = kernel.multiply_accumulates,
          .start_microseconds = kernel.start_microseconds,
          .microseconds = kernel.microseconds};
}

}  // namespace

BatonError* baton_interpreter_dump(BatonInterpreter* interpreter, const char** text) {
  return Use(interpreter, Effect::kNone, {{Cleared(text), "text"}}, [&](Interpreter& self) {
    *text = Report::OfText(Dump(self));
    return Status();
  });
}

BatonError* baton_interpreter_explain(BatonInterpreter* interpreter, BatonExplainFormat format,
                                      const char* title, const char** text) {
  return Use(interpreter, Effect::kNone, {{Cleared(text), "text"}}, [&](Interpreter& self) {
    BATON_RETURN_IF_ERROR(CheckEnum(format, kBatonExplainHtml, "BatonExplainFormat"));
    *text = Report::OfText(Render(Explain(self), format, title));
    return Status();
  });
}

BatonError* baton_interpreter_statistics(BatonInterpreter* interpreter,
                                         const BatonStatistics** report) {
  return Use(interpreter, Effect::kNone, {{Cleared(report), "report"}}, [&](Interpreter& self) {
    const Statistics statistics = GetStatistics(self);
    Report parts;
    *report =
        parts.Finish<BatonStatistics>({.struct_size = sizeof(BatonStatistics),
                                       .model_bytes = statistics.model_bytes,
                                       .parameters = statistics.parameters,
                                       .multiply_accumulates = statistics.multiply_accumulates,
                                       .arena_bytes = statistics.arena_bytes,
                                       .threads = statistics.threads,
                                       .backend = parts.Copy(statistics.backend)});
    return Status();
  });
}

BatonError* baton_interpreter_profile(BatonInterpreter* interpreter, const BatonProfile** report) {
  return Use(interpreter, Effect::kRun, {{Cleared(report), "report"}}, [&](Interpreter& self) {
    BATON_ASSIGN_OR_RETURN(const std::vector<KernelTime> kernels, Profile(self));
    Report parts;
    *report = parts.Finish<BatonProfile>({.struct_size = sizeof(BatonProfile),
                                          .kernel_count = CountOf(kernels),
                                          .kernels = parts.Structs(kernels, DescribeKernel)});
    return Status();
  });
}
