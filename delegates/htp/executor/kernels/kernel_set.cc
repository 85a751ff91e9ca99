#include "delegates/htp/executor/kernels/kernel_set.h"

namespace baton::htp::BATON_HTP_ISA {

const Kernel* FindKernel(Opcode opcode) {
  switch (opcode) {
    case Opcode::kCopy:
      return &kCopy;
    case Opcode::kSet:
      return &kSet;
    case Opcode::kRearrange:
      return &kRearrange;
    case Opcode::kGather:
      return &kGather;
    case Opcode::kConvolve:
      return &kConvolve;
    case Opcode::kDepthwise:
      return &kDepthwise;
    case Opcode::kPackWeights:
      return &kPackWeights;
    case Opcode::kBinary:
      return &kBinary;
    case Opcode::kLookup:
      return &kLookup;
    case Opcode::kAffine:
      return &kAffine;
    case Opcode::kMaxPool:
      return &kMaxPool;
    case Opcode::kAveragePool:
      return &kAveragePool;
    case Opcode::kResize:
      return &kResize;
    case Opcode::kReduce:
      return &kReduce;
    case Opcode::kSoftmax:
      return &kSoftmax;
    case Opcode::kNormalize:
      return &kNormalize;
    default:
      return nullptr;
  }
}

}  // namespace baton::htp::BATON_HTP_ISA
