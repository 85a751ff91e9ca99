// All that the Hexagon program asks of Linux.
#pragma once

#include "delegates/htp/executor/freestanding.h"

namespace baton::htp::hvx {

[[noreturn]] void Fail(const char* reason);

// Each moves all the bytes, or ends the program because the host has hung up.
void ReadFromHost(void* to, uint32_t bytes);
void WriteToHost(const void* from, uint32_t bytes);

// Whether it has sent something more, or hung up.
bool HostIsCalling();

// Zeros, in whole vectors. They end at a page that faults, so that a kernel which strays beyond its
// memory is caught.
class Memory {
 public:
  explicit Memory(uint32_t bytes);
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  ~Memory();

  uint8_t* data() const { return data_; }

 private:
  uint32_t mapped_bytes_;
  uint32_t mapping_;
  uint8_t* data_;
};

}  // namespace baton::htp::hvx
