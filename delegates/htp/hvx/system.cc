#include "delegates/htp/hvx/system.h"

#include "delegates/htp/executor/format.h"

namespace baton::htp::hvx {
namespace {

enum class Service : uint32_t {
  kRead = 63,
  kWrite = 64,
  kPoll = 73,
  kExit = 94,
  kUnmap = 215,
  kMap = 222,
  kProtect = 226,
};

constexpr uint32_t kHost = 0;
constexpr uint32_t kLog = 2;
constexpr uint32_t kPageBytes = 1 << 16;  // A multiple of every emulator's.

// An error is the negative of its number.
int32_t Ask(Service service, uint32_t a, uint32_t b = 0, uint32_t c = 0, uint32_t d = 0,
            uint32_t e = 0) {
  register uint32_t r0 asm("r0") = a;
  register uint32_t r1 asm("r1") = b;
  register uint32_t r2 asm("r2") = c;
  register uint32_t r3 asm("r3") = d;
  register uint32_t r4 asm("r4") = e;
  register uint32_t r5 asm("r5") = 0;
  register Service r6 asm("r6") = service;
  asm volatile("trap0(#1)"
               : "+r"(r0)
               : "r"(r1), "r"(r2), "r"(r3), "r"(r4), "r"(r5), "r"(r6)
               : "memory");
  return r0;
}

uint32_t AddressOf(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

uint32_t RoundUp(uint32_t x, uint32_t power_of_two) {
  return (x + power_of_two - 1) & -power_of_two;
}

[[noreturn]] void Exit(uint32_t status) {
  Ask(Service::kExit, status);
  __builtin_unreachable();
}

void Exchange(Service service, uint32_t address, uint32_t bytes) {
  for (uint32_t done = 0; done < bytes;) {
    const int32_t count = Ask(service, kHost, address + done, bytes - done);
    if (count <= 0) Exit(0);
    done += count;
  }
}

}  // namespace

void Fail(const char* reason) {
  uint32_t length = 0;
  while (reason[length] != 0) ++length;
  Ask(Service::kWrite, kLog, AddressOf(reason), length);
  Exit(1);
}

void ReadFromHost(void* to, uint32_t bytes) { Exchange(Service::kRead, AddressOf(to), bytes); }

void WriteToHost(const void* from, uint32_t bytes) {
  Exchange(Service::kWrite, AddressOf(from), bytes);
}

bool HostIsCalling() {
  constexpr int16_t kReadable = 1;
  struct {
    uint32_t descriptor = kHost;
    int16_t wanted = kReadable;
    int16_t found = 0;
  } watch;
  int32_t no_time[2] = {};
  return Ask(Service::kPoll, AddressOf(&watch), 1, AddressOf(no_time)) > 0;
}

Memory::Memory(uint32_t bytes) : mapped_bytes_(RoundUp(bytes, kPageBytes) + kPageBytes) {
  constexpr uint32_t kReadAndWrite = 3;
  constexpr uint32_t kPrivateAndAnonymous = 0x22;
  mapping_ = Ask(Service::kMap, 0, mapped_bytes_, kReadAndWrite, kPrivateAndAnonymous, -1);
  if (mapping_ > -4096U) Fail("it is out of memory");
  const uint32_t guard = mapping_ + mapped_bytes_ - kPageBytes;
  Ask(Service::kProtect, guard, kPageBytes, 0);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): Linux gives a number.
  data_ = reinterpret_cast<uint8_t*>(guard - RoundUp(bytes, kVectorBytes));
}

Memory::~Memory() { Ask(Service::kUnmap, mapping_, mapped_bytes_); }

}  // namespace baton::htp::hvx
