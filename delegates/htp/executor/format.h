// The context binary: all that the executor needs to run a partition. It is little-endian, and the
// same for every target.
#pragma once

#include "delegates/htp/executor/freestanding.h"

namespace baton::htp {

inline constexpr uint32_t kMagic = 0x50544842;  // "BHTP"
// Changes with the meaning of any byte, kernels' parameters and tables included.
inline constexpr uint32_t kFormatVersion = 1;

// Of an HVX vector. Sections and VTCM blocks start at multiples of it. A kernel may read, and
// ignore, this much past the end of an input.
inline constexpr int32_t kVectorBytes = 128;
inline constexpr uint32_t kMostVtcmBytes = 8 << 20;
inline constexpr uint32_t kMostBytes = 1 << 30;  // Of a context binary, and of its DDR.

enum class Space : uint8_t {
  kNone,       // The operand is absent.
  kVtcm,       // The fast memory, and the only one that kernels see.
  kDdr,        // Inputs, outputs and what was spilled.
  kConstants,  // The binary's own section.
};

// Each is its size in bytes. An int8 tensor is held as kU8, with 128 added to its zero point.
enum class Element : uint8_t {
  kU8 = 1,
  kS16 = 2,
  kS32 = 4,  // Tables.
  kS64 = 8,  // Exact sums between two commands, and indices.
};

template <typename T>
inline constexpr Element kElementOf = static_cast<Element>(sizeof(T));

// Batch, height, width and channels.
inline constexpr int kRank = 4;
inline constexpr int kChannels = 3;

// A box of elements in memory. Its channels are adjacent.
struct View {
  uint32_t address;
  Space space;
  Element element;
  uint16_t reserved;
  // Where its first element lies in the whole operand. It is negative within padding.
  int32_t origin[kRank];
  int32_t size[kRank];
  uint32_t stride[kChannels];  // In bytes.

  BATON_HTP_INLINE bool present() const { return space != Space::kNone; }
  BATON_HTP_INLINE int32_t element_bytes() const { return static_cast<int32_t>(element); }
  BATON_HTP_INLINE int32_t channels() const { return size[kChannels]; }
  BATON_HTP_INLINE uint32_t stride_along(int axis) const {
    return axis == kChannels ? element_bytes() : stride[axis];
  }
  // Whether each step along the axis starts where one pixel's channels end.
  BATON_HTP_INLINE bool abuts(int axis) const {
    return stride[axis] == static_cast<uint32_t>(channels() * element_bytes());
  }
};

// The header of each family in kernels/ gives its operands and parameters.
enum class Opcode : uint8_t {
  kCopy,  // The only one that reaches outside VTCM.
  kSet,
  kRearrange,
  kGather,
  kConvolve,
  kDepthwise,
  kPackWeights,
  kBinary,
  kLookup,
  kAffine,
  kMaxPool,
  kAveragePool,
  kResize,
  kReduce,
  kSoftmax,
  kNormalize,
};

// A struct of a kernel's own, which has no padding.
struct Parameters {
  uint8_t bytes[64];

  template <typename T>
  BATON_HTP_INLINE static Parameters Of(const T& held) {
    static_assert(sizeof(T) <= sizeof(bytes) && __has_unique_object_representations(T));
    Parameters parameters = {};
    __builtin_memcpy(parameters.bytes, &held, sizeof(T));
    return parameters;
  }
  // It calls no constructor of T's, which would not be BATON_HTP_INLINE.
  template <typename T>
  BATON_HTP_INLINE T as() const {
    struct Leading {
      uint8_t bytes[sizeof(T)];
    };
    return __builtin_bit_cast(T, ReadAs<Leading>(bytes));
  }
};

inline constexpr int kMostInputs = 4;

// The work of one vector thread, or one transfer. Commands come in waves: those of a wave may run
// in any order or all at once, and a wave starts when the one before it has ended.
struct Command {
  Opcode opcode;
  uint8_t ends_wave;
  uint16_t reserved;
  uint32_t layer;  // What a profile counts it under.
  View output;
  View inputs[kMostInputs];
  Parameters parameters;
};

// Where the host puts one of the partition's inputs, or finds one of its outputs.
struct Port {
  uint32_t index;    // Among the partition's inputs, or its outputs.
  uint32_t address;  // In DDR.
  Element element;
  uint8_t is_output;
  uint16_t reserved;
  // For a float32 tensor, which the host quantizes or dequantizes.
  int32_t zero_point;
  uint32_t scale_bits;
};

// Says that a layer computes one of the partition's nodes. These are sorted by layer.
struct Credit {
  uint32_t layer;
  uint32_t node;
};

struct Section {
  uint32_t offset;  // From the start of the binary.
  uint32_t bytes;
};

struct Header {
  uint32_t magic;
  uint32_t version;
  uint64_t checksum;  // Of all that follows it.
  uint32_t bytes;
  uint32_t vtcm_bytes;  // As much as the commands use.
  uint32_t ddr_bytes;
  uint32_t layers;
  Section commands;
  Section constants;
  // Only the host reads these two.
  Section ports;
  Section credits;
};

static_assert(sizeof(Header) == 64 && sizeof(Command) == 332 && sizeof(Port) == 20);

}  // namespace baton::htp
