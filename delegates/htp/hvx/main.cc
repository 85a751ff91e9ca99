// The executor as a program for Hexagon, which serves protocol.h. It trusts nothing that it is
// sent.
#include "delegates/htp/executor/executor.h"
#include "delegates/htp/executor/kernels/kernel_set.h"
#include "delegates/htp/hvx/protocol.h"
#include "delegates/htp/hvx/system.h"

namespace baton::htp::hvx {
namespace {

Request NextRequest() {
  Request request;
  ReadFromHost(&request, sizeof(request));
  return request;
}

void Require(const Request& request, uint32_t limit) {
  if (uint64_t{request.first} + request.count > limit) Fail("a request is out of bounds");
}

// One thread takes the commands in their order, which is one that every wave allows.
uint32_t RunCommands(const Machine& machine, const Request& request) {
  uint32_t done = 0;
  while (done < request.count && !HostIsCalling()) machine.Run(request.first + done++);
  return done;
}

void ServeUntilUnloaded(const uint8_t* binary, const Header& header) {
  const Memory vtcm(header.vtcm_bytes);
  const Memory ddr(header.ddr_bytes);
  const Machine machine(binary, vtcm.data(), ddr.data(), FindKernel);
  // Only now, so that a lack of memory fails the load and not the first run.
  const Damage none = Damage::kNone;
  WriteToHost(&none, sizeof(none));
  while (true) {
    switch (const Request request = NextRequest(); request.verb) {
      case Verb::kSend:
        Require(request, header.ddr_bytes);
        ReadFromHost(ddr.data() + request.first, request.count);
        break;
      case Verb::kReceive:
        Require(request, header.ddr_bytes);
        WriteToHost(ddr.data() + request.first, request.count);
        break;
      case Verb::kRun: {
        Require(request, machine.command_count());
        const uint32_t done = RunCommands(machine, request);
        WriteToHost(&done, sizeof(done));
        break;
      }
      case Verb::kStop:
        break;
      case Verb::kUnload:
        return;
      default:
        Fail("a request is unknown or out of turn");
    }
  }
}

void ServeOneBinary() {
  const Request load = NextRequest();
  if (load.verb != Verb::kLoad) Fail("a request came before a context binary");
  Require(load, kMostBytes);
  const Memory binary(load.count);
  ReadFromHost(binary.data(), load.count);
  const Damage damage = Check(binary.data(), load.count, FindKernel);
  if (damage != Damage::kNone) return WriteToHost(&damage, sizeof(damage));
  ServeUntilUnloaded(binary.data(), ReadAs<Header>(binary.data()));
}

}  // namespace

// The entry point. Nothing in the program has a static constructor to be called first.
extern "C" [[noreturn]] void Start() {
  while (true) ServeOneBinary();
}

}  // namespace baton::htp::hvx
