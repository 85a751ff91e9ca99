// Each family's file defines its operators: their operands, their types and their shape rules.
#pragma once

#include <span>

#include "graph/op_definition.h"

namespace baton {

std::span<const OpDefinition> ConversionOps();
std::span<const OpDefinition> ConvNdOps();
std::span<const OpDefinition> ConvolutionOps();
std::span<const OpDefinition> DetectionOps();
std::span<const OpDefinition> ElementwiseOps();
std::span<const OpDefinition> GatheringOps();
std::span<const OpDefinition> GeneratingOps();
std::span<const OpDefinition> ImageOps();
std::span<const OpDefinition> InterpretedOps();
std::span<const OpDefinition> MatMulOps();
std::span<const OpDefinition> MovementOps();
std::span<const OpDefinition> NormalizationOps();
std::span<const OpDefinition> PaddingOps();
std::span<const OpDefinition> RandomOps();
std::span<const OpDefinition> RearrangingOps();
std::span<const OpDefinition> RecurrentOps();
std::span<const OpDefinition> ReduceWindowOps();
std::span<const OpDefinition> ReductionOps();
std::span<const OpDefinition> ReshapeOps();
std::span<const OpDefinition> ScanOps();
std::span<const OpDefinition> ScatteringOps();
std::span<const OpDefinition> SegmentOps();
std::span<const OpDefinition> SortingOps();
std::span<const OpDefinition> SpectralOps();
std::span<const OpDefinition> StablehloOps();

}  // namespace baton
