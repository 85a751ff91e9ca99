#include "baton/interpreter.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "backend/cores.h"
#include "base/cleanup.h"
#include "base/errors.h"
#include "runtime/interpreter_impl.h"

namespace baton {
namespace {

TensorView* RowAt(Subgraph& subgraph, const std::vector<TensorId>& ids, int index) {
  return index >= 0 && index < std::ssize(ids) ? &subgraph.tensors()[ids[index]] : nullptr;
}

std::optional<int> FindByName(std::string_view name, const Graph& graph,
                              const std::vector<TensorId>& ids,
                              std::span<const Signature::Alias> aliases) {
  const auto alias = std::ranges::find(aliases, name, &Signature::Alias::name);
  const auto found = std::ranges::find_if(ids, [&](TensorId id) {
    return alias != aliases.end() ? id == alias->tensor : graph.tensors[id].name == name;
  });
  if (found == ids.end()) return std::nullopt;
  return static_cast<int>(found - ids.begin());
}

Status CheckInputShape(const TensorInfo& input, const Shape& shape) {
  BATON_RETURN_IF_ERROR(shape.Check());
  if (input.limits == nullptr) return {};
  const auto& [least, most] = *input.limits;
  if (std::ranges::equal(least, shape, std::less_equal()) &&
      std::ranges::equal(shape, most, std::less_equal())) {
    return {};
  }
  std::string allowed;
  for (int axis = 0; axis < most.rank(); ++axis) {
    allowed += axis > 0 ? "," : "";
    allowed += least[axis] == most[axis]     ? Text(most[axis])
               : most[axis] == kMaxDimension ? "any"
                                             : Text("at most ", most[axis]);
  }
  return InvalidArgument("the model takes [", allowed, "], not ", shape);
}

Status CheckIndex(std::string_view noun, int index, int count) {
  if (index >= 0 && index < count) return {};
  return InvalidArgument("there is no ", noun, " ", index, "; the model has ",
                         Counted(count, noun));
}

Status BindPort(Subgraph& subgraph, Port port, std::span<std::byte> buffer) {
  if (subgraph.prepared()) return subgraph.Bind(port, buffer);
  return InvalidArgument("the inputs have to be resized before a buffer is bound");
}

Status PrepareOnce(Subgraph& subgraph) {
  const Graph& graph = subgraph.graph();
  Status status = subgraph.Refresh();
  const bool awaits_resize = status.code() == StatusCode::kInvalidArgument &&
                             std::ranges::any_of(graph.inputs, [&](TensorId id) {
                               return graph.tensors[id].has_open_dimensions;
                             });
  return awaits_resize ? Status() : status;
}

}  // namespace

Result<std::unique_ptr<Interpreter::Impl>> Interpreter::Impl::Create(
    std::shared_ptr<Model::Impl> loaded, const InterpreterOptions& options) {
  if (std::ranges::count(options.delegates, nullptr) > 0) {
    return InvalidArgument("one of the delegates is null");
  }
  BATON_ASSIGN_OR_RETURN(
      std::unique_ptr<ThreadPool> pool,
      ThreadPool::Create(options.threads == 0 ? DefaultThreadCount() : options.threads));
  auto impl = std::make_unique<Impl>(std::move(loaded), options, std::move(pool));
  const std::vector<Signature>& signatures = impl->model->module.signatures;
  const auto main = std::ranges::find(signatures, 0, &Signature::graph);
  if (main != signatures.end()) impl->signature = &*main;
  return impl;
}

Status Interpreter::Impl::Select(std::string_view key) {
  const std::vector<Signature>& signatures = model->module.signatures;
  const auto found = std::ranges::find(signatures, key, &Signature::key);
  if (found == signatures.end()) {
    std::string keys;
    for (const Signature& other : signatures) {
      keys += Text(keys.empty() ? "" : ", ", Quoted(other.key));
    }
    return InvalidArgument("the model has no signature ", Quoted(key), "; it has ",
                           keys.empty() ? "none" : keys);
  }
  BATON_RETURN_IF_ERROR(PrepareOnce(subgraphs[found->graph]));
  signature = &*found;
  return {};
}

Status Interpreter::Impl::Invoke(StepObserver* step_observer) {
  cancelled = false;
  rounds_in_all = 0;
  Subgraph& subgraph = selected();
  if (Status status = subgraph.Refresh(); !status.ok()) {
    if (subgraph.prepared()) return status;
    return Within("the inputs have to be resized, since their declared shapes fail", status);
  }
  observer = step_observer;
  const Cleanup finish([this] {
    observer = nullptr;
    threads->Rest();
  });
  return subgraph.Invoke();
}

Result<Interpreter> Interpreter::Impl::CreateUnprepared(const Model& model,
                                                        const InterpreterOptions& options) {
  BATON_ASSIGN_OR_RETURN(std::unique_ptr<Impl> impl, Create(model.impl_, options));
  impl->cache.WarnOfUnusedPrograms();
  return Interpreter(std::move(impl));
}

Result<Interpreter> Interpreter::Create(const Model& model, const InterpreterOptions& options) try {
  BATON_ASSIGN_OR_RETURN(Interpreter interpreter, Impl::CreateUnprepared(model, options));
  Impl& impl = *interpreter.impl_;
  BATON_RETURN_IF_ERROR(options.signature ? impl.Select(*options.signature)
                                          : PrepareOnce(impl.selected()));
  return interpreter;
} catch (...) {
  return StatusOfException();
}

Interpreter::Interpreter(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
Interpreter::Interpreter(Interpreter&& other) noexcept = default;
Interpreter& Interpreter::operator=(Interpreter&& other) noexcept = default;
Interpreter::~Interpreter() = default;

Status Interpreter::SelectSignature(std::string_view key) try {
  return impl_->Select(key);
} catch (...) {
  return StatusOfException();
}

int Interpreter::input_count() const {
  return static_cast<int>(impl_->selected().graph().inputs.size());
}

int Interpreter::output_count() const {
  return static_cast<int>(impl_->selected().graph().outputs.size());
}

Tensor Interpreter::input(int index) const {
  Subgraph& subgraph = impl_->selected();
  return Tensor(RowAt(subgraph, subgraph.graph().inputs, index));
}

Tensor Interpreter::output(int index) const {
  Subgraph& subgraph = impl_->selected();
  return Tensor(RowAt(subgraph, subgraph.graph().outputs, index));
}

std::optional<int> Interpreter::FindInput(std::string_view name) const {
  const Graph& graph = impl_->selected().graph();
  if (impl_->signature == nullptr) return FindByName(name, graph, graph.inputs, {});
  return FindByName(name, graph, graph.inputs, impl_->signature->inputs);
}

std::optional<int> Interpreter::FindOutput(std::string_view name) const {
  const Graph& graph = impl_->selected().graph();
  if (impl_->signature == nullptr) return FindByName(name, graph, graph.outputs, {});
  return FindByName(name, graph, graph.outputs, impl_->signature->outputs);
}

Status Interpreter::Resize(const std::vector<InputShape>& shapes) try {
  Subgraph& subgraph = impl_->selected();
  std::vector<Shape> wanted = subgraph.input_shapes();
  for (const auto& [index, dims] : shapes) {
    BATON_RETURN_IF_ERROR(CheckIndex("input", index, input_count()));
    wanted[index] = Shape(dims);
    const TensorInfo& declared = subgraph.graph().tensors[subgraph.graph().inputs[index]];
    if (Status status = CheckInputShape(declared, wanted[index]); !status.ok()) {
      return Within(Text("input ", index, " ", Quoted(input(index).name())), status);
    }
  }
  if (subgraph.prepared() && wanted == subgraph.input_shapes()) return {};
  return subgraph.Prepare(wanted);
} catch (...) {
  return StatusOfException();
}

Status Interpreter::BindInput(int index, std::span<const std::byte> buffer) try {
  BATON_RETURN_IF_ERROR(CheckIndex("input", index, input_count()));
  // No step writes an input.
  return BindPort(impl_->selected(), {Port::Kind::kInput, index},
                  {const_cast<std::byte*>(buffer.data()), buffer.size()});
} catch (...) {
  return StatusOfException();
}

Status Interpreter::BindOutput(int index, std::span<std::byte> buffer) try {
  BATON_RETURN_IF_ERROR(CheckIndex("output", index, output_count()));
  return BindPort(impl_->selected(), {Port::Kind::kOutput, index}, buffer);
} catch (...) {
  return StatusOfException();
}

Status Interpreter::Invoke() try { return impl_->Invoke(); } catch (...) {
  return StatusOfException();
}

void Interpreter::Cancel() { impl_->cancelled = true; }

void Interpreter::ResetState() {
  impl_->resources = {};
  for (Subgraph& subgraph : impl_->subgraphs) subgraph.ResetVariables();
}

}  // namespace baton
