#pragma once

#include <string>

#include "graph/graph.h"

namespace baton {

// The index in the file of one of a partition's nodes.
int IndexInFile(const Graph& partition, int node);

// A node as a part of KernelInfo::name: "convolution_2d 9".
std::string NameInKernel(const Graph& partition, int node);

}  // namespace baton
