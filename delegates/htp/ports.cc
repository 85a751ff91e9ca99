#include "delegates/htp/ports.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>

#include "base/errors.h"
#include "delegates/htp/compiler/numbers.h"

namespace baton::htp {
namespace {

// Quantizer::FromReal, in a form that compilers vectorize.
template <typename T>
void QuantizeReals(const float* reals, int64_t count, const Port& port, T* to) {
  constexpr float kRounder = 0x1.8p23F;  // A sum with it has no bits below the point.
  const int32_t zero_point = port.zero_point;
  const float inverse_scale = 1 / std::bit_cast<float>(port.scale_bits);
  const auto least = static_cast<float>(std::numeric_limits<T>::min() - zero_point);
  const auto most = static_cast<float>(std::numeric_limits<T>::max() - zero_point);
  for (int64_t i = 0; i < count; ++i) {
    const float steps = std::min(most, std::max(least, reals[i] * inverse_scale));
    to[i] =
        std::bit_cast<int32_t>(steps + kRounder) - std::bit_cast<int32_t>(kRounder) + zero_point;
  }
}

template <typename T>
void DequantizeReals(const T* from, int64_t count, const Port& port, float* reals) {
  const int32_t zero_point = port.zero_point;
  const auto scale = std::bit_cast<float>(port.scale_bits);
  for (int64_t i = 0; i < count; ++i) reals[i] = static_cast<float>(from[i] - zero_point) * scale;
}

// Between int8 and the executor's bytes, either way.
void FlipSigns(const std::byte* from, int64_t count, std::byte* to) {
  for (int64_t i = 0; i < count; ++i) to[i] = from[i] ^ std::byte{0x80};
}

bool Suits(const Port& port, DataType type) {
  if (type == DataType::kFloat32) return Holds(port.element, port.zero_point);
  const TypeSet types = port.is_output != 0 ? kQuantizedTypes | kIndexTypes : kQuantizedTypes;
  return types.contains(type) && port.element == ElementOf(type);
}

}  // namespace

Result<HostPort> HostPort::Of(const Port& port, const Graph& partition, int64_t ddr_bytes) {
  const std::vector<TensorId>& tensors = port.is_output != 0 ? partition.outputs : partition.inputs;
  if (port.index < tensors.size()) {
    const TensorInfo& tensor = partition.tensors[tensors[port.index]];
    const HostPort host(port, tensor.type, tensor.shape.elements());
    if (Suits(port, tensor.type) && port.address % kVectorBytes == 0 &&
        host.addresses().end <= ddr_bytes) {
      return host;
    }
  }
  return InvalidArgument("the context binary's ", port.is_output != 0 ? "output " : "input ",
                         port.index, " is not the partition's");
}

void HostPort::Write(const std::byte* tensor, std::byte* ddr) const {
  std::byte* to = ddr + port_.address;
  const auto* reals = reinterpret_cast<const float*>(tensor);
  if (type_ == DataType::kInt8) {
    FlipSigns(tensor, elements_, to);
  } else if (type_ != DataType::kFloat32) {
    std::memcpy(to, tensor, addresses().size());
  } else if (port_.element == Element::kU8) {
    QuantizeReals(reals, elements_, port_, reinterpret_cast<uint8_t*>(to));
  } else {
    QuantizeReals(reals, elements_, port_, reinterpret_cast<int16_t*>(to));
  }
}

void HostPort::Read(const std::byte* ddr, std::byte* tensor) const {
  const std::byte* from = ddr + port_.address;
  auto* reals = reinterpret_cast<float*>(tensor);
  if (type_ == DataType::kInt8) {
    FlipSigns(from, elements_, tensor);
  } else if (type_ == DataType::kInt32) {
    std::copy_n(reinterpret_cast<const int64_t*>(from), elements_,
                reinterpret_cast<int32_t*>(tensor));
  } else if (type_ != DataType::kFloat32) {
    std::memcpy(tensor, from, addresses().size());
  } else if (port_.element == Element::kU8) {
    DequantizeReals(reinterpret_cast<const uint8_t*>(from), elements_, port_, reals);
  } else {
    DequantizeReals(reinterpret_cast<const int16_t*>(from), elements_, port_, reals);
  }
}

}  // namespace baton::htp
