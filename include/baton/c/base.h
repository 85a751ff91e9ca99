// Errors, reports and the version. The general rules are in baton/c_api.h.
#pragma once

// NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C.

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define BATON_C_BEGIN extern "C" {
#define BATON_C_END }
#else
#define BATON_C_BEGIN
#define BATON_C_END
#endif

// These macros are only for Baton's headers. BATON_C_CHECKED marks a function whose result would
// leak if it were ignored.
#ifdef __GNUC__
#define BATON_C_API __attribute__((visibility("default")))
#define BATON_C_CHECKED __attribute__((visibility("default"), warn_unused_result))
#else
#define BATON_C_API
#define BATON_C_CHECKED
#endif

BATON_C_BEGIN

typedef int32_t BatonStatusCode;
enum {
  kBatonOk = 0,
  kBatonInvalidArgument = 1,    // A broken model, or a call that cannot be right.
  kBatonUnimplemented = 2,      // A valid model or option that needs something Baton lacks.
  kBatonResourceExhausted = 3,  // Memory ran out, or a limit was reached.
  kBatonIoError = 4,            // A file could not be read or written.
  kBatonCancelled = 5,          // baton_interpreter_cancel ended the run.
  kBatonBackendFailure = 6,     // A delegate, its driver or its device failed.
};

// Why a call failed. A null pointer to one is success.
typedef struct BatonError BatonError;

// kBatonOk for null.
BATON_C_API BatonStatusCode baton_error_code(const BatonError* error);

// For a person. It is empty for null, and valid until the error is destroyed.
BATON_C_API const char* baton_error_message(const BatonError* error);

BATON_C_API void baton_error_destroy(BatonError* error);

// An error for a callback to return, which hands it over to Baton. It is never null: if the
// arguments are wrong or memory runs out, the error says that instead.
BATON_C_CHECKED BatonError* baton_error_create(BatonStatusCode code, const char* message);

// Releases a report. It accepts null, but not a part of a report or anything else.
BATON_C_API void baton_free(const void* report);

// The version of the library in use, as "major.minor.patch". The text is static.
BATON_C_API const char* baton_version(void);

BATON_C_END
// NOLINTEND(modernize-*, readability-identifier-naming)
