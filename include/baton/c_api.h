// All of Baton's C API, which is C99 and is the library's stable binary interface. docs/c-api.md
// has an example. These rules hold for every function, unless its own comment says otherwise.
//
// Errors. A function that can fail returns null, or a BatonError that the caller must destroy. Its
// result goes through its last parameters, which a failure sets to null or 0. A null pointer, a bad
// index, a wrong size and an unknown value of an enum are all errors.
//
// Ownership. The caller destroys each handle that it is given, in any order. Functions that destroy
// accept null. Baton copies what it is passed. A report is a struct or a text that stays as it is,
// whatever else is destroyed, until baton_free releases it with all that it points to. Text is
// UTF-8 and ends in a null character, though a name from a model's file may hold any other bytes.
//
// Threads. An interpreter, with its tensors, is used by one thread at a time, which need not be the
// same thread. Everything else is immutable, so any threads may use it at once. Nothing may be in
// use when it is destroyed. Baton keeps no state for each thread, and prints nothing.
//
// Callbacks. They run on the thread that called Baton, and what they are passed is valid until they
// return. Each `context` is the caller's own. No exception or longjmp may leave a callback.
//
// Growth. A struct that starts with `struct_size` may gain members at its end, so such structs are
// listed by pointer. In one that you fill, zero all of it and set `struct_size` to its sizeof: zero
// is each member's default, and a null pointer to options stands for all the defaults. In one that
// Baton fills, compare `struct_size` with the offsetof a member that an older library may lack. A
// new member lies past the old sizeof, never in padding. Other structs never change. Enums may gain
// values.
#pragma once

// IWYU pragma: begin_exports
#include "c/base.h"
#include "c/custom_operator.h"
#include "c/delegate.h"
#include "c/diagnosis.h"
#include "c/inspect.h"
#include "c/interpreter.h"
#include "c/metadata.h"
#include "c/model.h"
#include "c/quantize.h"
#include "c/tensor.h"
// IWYU pragma: end_exports
