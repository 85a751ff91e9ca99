#include "delegates/htp/program.h"

#include <algorithm>
#include <chrono>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "backend/kernel_names.h"
#include "base/errors.h"
#include "delegates/htp/damage.h"
#include "delegates/htp/executor/executor.h"
#include "delegates/htp/ports.h"

namespace baton::htp {
namespace {

template <typename T>
std::span<const T> ItemsOf(const SharedBytes& binary, Section Header::* which) {
  const Section section = ReadAs<Header>(binary.data()).*which;
  return {reinterpret_cast<const T*>(binary.data() + section.offset), section.bytes / sizeof(T)};
}

// The layers, between an upload and a download.
Result<std::vector<KernelInfo>> ListKernels(const SharedBytes& binary, const Graph& partition) {
  std::vector<KernelInfo> kernels = {{.name = "upload", .is_transfer = true}};
  const Status mismatch = InvalidArgument("the context binary's nodes are not the partition's");
  for (const auto& [layer, node] : ItemsOf<Credit>(binary, &Header::credits)) {
    if (layer == kernels.size() - 1) kernels.push_back({.algorithm = "htp"});
    if (size_t{layer} + 2 != kernels.size() || node >= partition.nodes.size()) return mismatch;
    KernelInfo& kernel = kernels.back();
    kernel.name += Text(kernel.name.empty() ? "" : " -> ", NameInKernel(partition, node));
    kernel.nodes.push_back(node);
  }
  if (kernels.size() - 1 != ReadAs<Header>(binary.data()).layers) return mismatch;
  kernels.push_back({.name = "download", .is_transfer = true});
  return kernels;
}

class HtpExecutor final : public Executor {
 public:
  HtpExecutor(std::span<const Command> commands, std::span<const HostPort> ports,
              std::unique_ptr<Transport> transport)
      : commands_(commands), ports_(ports), transport_(std::move(transport)) {}

  Status Run(const Invocation& run) override {
    if (!run.times.empty()) return Profile(run);
    BATON_RETURN_IF_ERROR(Upload(run));
    BATON_RETURN_IF_ERROR(transport_->Run({0, std::ssize(commands_)}, run.threads, run.cancelled));
    return Download(run);
  }

 private:
  Status Upload(const Invocation& run) {
    for (const HostPort& port : ports_) {
      if (port.is_output()) continue;
      port.Write(run.inputs[port.index()], transport_->memory());
      BATON_RETURN_IF_ERROR(transport_->Send(port.addresses()));
    }
    return {};
  }

  Status Download(const Invocation& run) {
    for (const HostPort& port : ports_) {
      if (!port.is_output()) continue;
      BATON_RETURN_IF_ERROR(transport_->Receive(port.addresses()));
      port.Read(transport_->memory(), run.outputs[port.index()]);
    }
    return {};
  }

  // Layers take turns, so each one's time is the sum of its turns, with its fills and spills. They
  // are reported as if they had run one after another.
  Status Profile(const Invocation& run) {
    using Clock = std::chrono::steady_clock;
    std::ranges::fill(run.times, KernelSpan());
    Clock::time_point last = Clock::now();
    const auto charge = [&](KernelSpan& span, const Status& status) {
      const Clock::time_point before = std::exchange(last, Clock::now());
      span.microseconds += std::chrono::duration<double, std::micro>(last - before).count();
      return status;
    };
    BATON_RETURN_IF_ERROR(charge(run.times.front(), Upload(run)));
    for (Range turn; turn.end < std::ssize(commands_); turn.begin = turn.end) {
      const uint32_t layer = commands_[turn.begin].layer;
      while (turn.end < std::ssize(commands_) && commands_[turn.end].layer == layer) ++turn.end;
      BATON_RETURN_IF_ERROR(
          charge(run.times[layer + 1], transport_->Run(turn, run.threads, run.cancelled)));
    }
    BATON_RETURN_IF_ERROR(charge(run.times.back(), Download(run)));
    double start = 0;
    for (KernelSpan& span : run.times) {
      span.start_microseconds = std::exchange(start, start + span.microseconds);
    }
    return {};
  }

  std::span<const Command> commands_;
  std::span<const HostPort> ports_;
  std::unique_ptr<Transport> transport_;
};

class HtpProgram final : public Program {
 public:
  HtpProgram(SharedBytes binary, std::vector<HostPort> ports, std::vector<KernelInfo> kernels,
             const Connector& connect)
      : binary_(std::move(binary)),
        ports_(std::move(ports)),
        kernels_(std::move(kernels)),
        connect_(connect) {}

  std::span<const KernelInfo> kernels() const override { return kernels_; }

  Result<std::unique_ptr<Executor>> Instantiate() const override {
    BATON_ASSIGN_OR_RETURN(std::unique_ptr<Transport> transport, connect_(binary_));
    return std::make_unique<HtpExecutor>(ItemsOf<Command>(binary_, &Header::commands), ports_,
                                         std::move(transport));
  }

  Result<SharedBytes> Save() const override { return binary_; }

 private:
  SharedBytes binary_;
  std::vector<HostPort> ports_;
  std::vector<KernelInfo> kernels_;
  const Connector& connect_;
};

}  // namespace

Result<std::unique_ptr<Program>> LoadProgram(const SharedBytes& binary, const Graph& partition,
                                             const Options& options, const Connector& connect) {
  BATON_ASSIGN_OR_RETURN(SharedBytes aligned, binary.Aligned(alignof(Header)));
  // Every instruction set has the same rules.
  const Damage damage = Check(reinterpret_cast<const uint8_t*>(aligned.data()), aligned.size(),
                              HostInstructionSets().back().kernels);
  BATON_RETURN_IF_ERROR(StatusOf(damage));
  const auto header = ReadAs<Header>(aligned.data());
  if (header.vtcm_bytes > options.vtcm_bytes) {
    return InvalidArgument("the context binary needs ", header.vtcm_bytes,
                           " bytes of VTCM, but there are ", options.vtcm_bytes);
  }
  std::vector<HostPort> ports;
  std::vector<bool> is_written(partition.outputs.size());
  for (const Port& port : ItemsOf<Port>(aligned, &Header::ports)) {
    BATON_ASSIGN_OR_RETURN(const HostPort host, HostPort::Of(port, partition, header.ddr_bytes));
    if (host.is_output()) is_written[host.index()] = true;
    ports.push_back(host);
  }
  if (std::ranges::count(is_written, false) > 0) {
    return InvalidArgument("the context binary lacks one of the partition's outputs");
  }
  BATON_ASSIGN_OR_RETURN(std::vector<KernelInfo> kernels, ListKernels(aligned, partition));
  return std::make_unique<HtpProgram>(std::move(aligned), std::move(ports), std::move(kernels),
                                      connect);
}

}  // namespace baton::htp
