// Compares the HTP backend with the reference kernels, and with itself under other settings.
#pragma once

#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "delegates/htp/htp_delegate.h"
#include "tests/support/runner.h"
#include "tests/support/sketch.h"
#include "tests/support/status_matchers.h"

namespace baton::test {

// The graph must run wholly on the backend, and on random inputs come within `steps` of the
// reference's results. Every instruction set of the host must then give the same bytes, as must
// every level, with a VTCM so small that the work is cut into many tiles, and with the commands of
// each wave in a random order on memory that is full of noise. So must Hexagon, where it can run.
void CheckOnHtp(const Graph& graph, Random& random, int steps = 1);

// Why the backend refuses nodes of the graph. It is empty if it takes them all.
std::string HtpRefusals(const Graph& graph, const htp::Options& options = {});

// An executor that fills its memories with noise before a run, and shuffles each wave.
htp::Connector Shuffling(uint64_t seed);

// Null where the build or the emulator is missing. That fails the test if the environment has
// BATON_TEST_NEEDS_HEXAGON.
const htp::Connector* HexagonConnector();

// Of int8, uint8 and int16.
DataType AnyQuantizedType(Random& random);

}  // namespace baton::test
