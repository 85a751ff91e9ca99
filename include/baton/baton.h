// All of Baton's C++ API.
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
