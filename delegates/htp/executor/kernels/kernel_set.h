#pragma once

#include "delegates/htp/executor/kernel.h"

namespace baton::htp::BATON_HTP_ISA {

extern const Kernel kCopy;
extern const Kernel kSet;

extern const Kernel kRearrange;
extern const Kernel kGather;

extern const Kernel kConvolve;
extern const Kernel kDepthwise;
extern const Kernel kPackWeights;

extern const Kernel kBinary;
extern const Kernel kLookup;
extern const Kernel kAffine;

extern const Kernel kMaxPool;
extern const Kernel kAveragePool;
extern const Kernel kResize;

extern const Kernel kReduce;
extern const Kernel kSoftmax;
extern const Kernel kNormalize;

const Kernel* FindKernel(Opcode opcode);

}  // namespace baton::htp::BATON_HTP_ISA
