// The host's share of a partition: it brings tensors to the executor's form, and back.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/arithmetic.h"
#include "baton/status.h"
#include "delegates/htp/executor/format.h"
#include "graph/graph.h"

namespace baton::htp {

// A port, with the tensor that the partition has there.
class HostPort {
 public:
  // Fails unless the two agree, and the port lies within DDR.
  static Result<HostPort> Of(const Port& port, const Graph& partition, int64_t ddr_bytes);

  int index() const { return static_cast<int>(port_.index); }
  bool is_output() const { return port_.is_output != 0; }
  Range addresses() const {
    return {port_.address, port_.address + elements_ * static_cast<int64_t>(port_.element)};
  }

  void Write(const std::byte* tensor, std::byte* ddr) const;
  void Read(const std::byte* ddr, std::byte* tensor) const;

 private:
  HostPort(const Port& port, DataType type, int64_t elements)
      : port_(port), type_(type), elements_(elements) {}

  Port port_;
  DataType type_;
  int64_t elements_;
};

}  // namespace baton::htp
