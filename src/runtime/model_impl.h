#pragma once

#include <memory>

#include "backend/weight_store.h"
#include "base/bytes.h"
#include "baton/model.h"
#include "graph/graph.h"
#include "runtime/delegation/program_store.h"

namespace baton {

struct Model::Impl {
  static const Impl& Of(const Model& model) { return *model.impl_; }

  // Makes a model of what an importer read from `file`.
  static Result<Model> Create(Module imported, SharedBytes file = {});

  Module module;
  SharedBytes file;
  // Whether a call of one of its graphs may do more than give results.
  bool has_effects = false;
  WeightStore weights;
  ProgramStore programs;
};

}  // namespace baton
