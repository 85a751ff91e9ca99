#pragma once

#include <span>

#include "kernels/reference/kernels.h"

namespace baton::reference {

std::span<const Kernel> BinaryKernels();
std::span<const Kernel> ComparisonKernels();
std::span<const Kernel> ConversionKernels();
std::span<const Kernel> ConvolutionKernels();
std::span<const Kernel> DetectionKernels();
std::span<const Kernel> GatheringKernels();
std::span<const Kernel> GeneratingKernels();
std::span<const Kernel> HandleKernels();
std::span<const Kernel> ImageKernels();
std::span<const Kernel> MovementKernels();
std::span<const Kernel> NormalizationKernels();
std::span<const Kernel> PaddingKernels();
std::span<const Kernel> RandomKernels();
std::span<const Kernel> RearrangingKernels();
std::span<const Kernel> RecurrentKernels();
std::span<const Kernel> ReduceWindowKernels();
std::span<const Kernel> ReductionKernels();
std::span<const Kernel> ScanKernels();
std::span<const Kernel> ScatteringKernels();
std::span<const Kernel> SegmentKernels();
std::span<const Kernel> SortingKernels();
std::span<const Kernel> SpectralKernels();
std::span<const Kernel> StablehloKernels();
std::span<const Kernel> UnaryKernels();

}  // namespace baton::reference
