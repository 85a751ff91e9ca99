// SCAN_RNN, SCAN_GRU and SCAN_LSTM, for any way to do their products and curves.
#pragma once

#include <cstdint>

#include "baton/status.h"
#include "graph/operands.h"
#include "kernels/reference/recurrent_math.h"

namespace baton::reference {

// A node's weights, as the matrices that RecurrentMath is asked to multiply by.
struct ScanMatrices {
  TensorView gates;
  // The last rows of a GRU's, which wait for its reset gate. For the others it has no rows.
  TensorView candidate;
};

ScanMatrices MatricesOfScan(const Operands& node);

int64_t ScanScratchBytes(const Operands& node);
Status RunScan(const Operands& node, const RecurrentMath& math);

}  // namespace baton::reference
