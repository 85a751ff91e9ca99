// All of Baton's C++ API. These rules hold for every function, unless its own comment says
// otherwise.
//
// Errors. A function that returns a Status or a Result throws nothing. A lack of memory is
// kResourceExhausted, and any other exception from a callback is kBackendFailure. A function that
// returns something else throws only std::bad_alloc.
//
// Ownership. Baton copies what it is passed, callbacks too, and a struct that it returns is the
// caller's own. Callbacks run on the thread that called Baton.
//
// Threads. An Interpreter is used by one thread at a time, and so is a function that takes one,
// even as const. Everything else may be called from any threads at once.
//
// Growth. Source that compiles with one release compiles with every later one, if it allows for
// this: structs gain members at their end, so name those that you set; enums gain values; functions
// gain overloads and defaulted parameters, so do not take their addresses. A type that these
// headers declare but do not define is Baton's own. Only the C API is a stable binary interface.
#pragma once

// IWYU pragma: begin_exports
#include "baton/compile.h"
#include "baton/custom_operator.h"
#include "baton/data_type.h"
#include "baton/delegate.h"
#include "baton/devices.h"
#include "baton/diagnosis.h"
#include "baton/explain.h"
#include "baton/inspect.h"
#include "baton/interpreter.h"
#include "baton/log.h"
#include "baton/metadata.h"
#include "baton/model.h"
#include "baton/quantize.h"
#include "baton/status.h"
#include "baton/tensor.h"
#include "baton/version.h"
// IWYU pragma: end_exports
