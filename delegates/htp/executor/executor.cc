#include "delegates/htp/executor/executor.h"

namespace baton::htp {

Machine::Machine(const uint8_t* binary, uint8_t* vtcm, uint8_t* ddr, KernelSet kernels)
    : kernels_(kernels) {
  const auto& header = *reinterpret_cast<const Header*>(binary);
  commands_ = reinterpret_cast<const Command*>(binary + header.commands.offset);
  command_count_ = header.commands.bytes / sizeof(Command);
  memories_[static_cast<int>(Space::kNone)] = nullptr;
  memories_[static_cast<int>(Space::kVtcm)] = vtcm;
  memories_[static_cast<int>(Space::kDdr)] = ddr;
  // Check lets no command write there.
  memories_[static_cast<int>(Space::kConstants)] =
      const_cast<uint8_t*>(binary) + header.constants.offset;
}

void Machine::Run(uint32_t index) const {
  const Command& command = commands_[index];
  const auto locate = [this](const View& view) {
    return Tile{view, memories_[static_cast<int>(view.space)] + view.address};
  };
  const View* inputs = command.inputs;
  kernels_(command.opcode)
      ->run({locate(command.output),
             {locate(inputs[0]), locate(inputs[1]), locate(inputs[2]), locate(inputs[3])},
             command.parameters});
}

}  // namespace baton::htp
