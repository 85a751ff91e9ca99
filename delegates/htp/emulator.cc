#include "delegates/htp/emulator.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <string_view>
#include <system_error>
#include <utility>

#include "base/ascii.h"
#include "base/cleanup.h"
#include "base/errors.h"
#include "base/paths.h"

namespace baton::htp {
namespace {

constexpr std::string_view kEmulatorName = "qemu-hexagon";

// The child's are its stream, its log twice, and its program.
constexpr int kChildDescriptors = 4;
constexpr const char* kProgramInChild = "/proc/self/fd/3";

template <typename SystemCall>
auto Uninterrupted(SystemCall call) {
  while (true) {
    const auto result = call();
    if (result >= 0 || errno != EINTR) return result;
  }
}

// Moves a descriptor above the child's, where handing over another cannot overwrite it.
int Raise(int descriptor) {
  if (descriptor < 0 || descriptor >= kChildDescriptors) return descriptor;
  const Cleanup closer([descriptor] { close(descriptor); });
  return fcntl(descriptor, F_DUPFD_CLOEXEC, kChildDescriptors);
}

void CloseIfOpen(int descriptor) {
  if (descriptor >= 0) close(descriptor);
}

// Returns an error's number, or 0.
int Spawn(const std::string& path, const int (&descriptors)[kChildDescriptors], pid_t& process) {
  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
  posix_spawn_file_actions_init(&actions);
  posix_spawnattr_init(&attributes);
  const Cleanup destroyer([&] {
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
  });
  for (int i = 0; i < kChildDescriptors; ++i) {
    if (const int error = posix_spawn_file_actions_adddup2(&actions, descriptors[i], i)) {
      return error;
    }
  }
#if defined(__GLIBC__) && __GLIBC_MINOR__ >= 34
  // Or it would hold open those of the app's that lack FD_CLOEXEC.
  posix_spawn_file_actions_addclosefrom_np(&actions, kChildDescriptors);
#endif
  // In a group of its own, it outlives a Ctrl-C that the app survives.
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const char* const arguments[] = {path.c_str(), kProgramInChild, nullptr};
  return posix_spawn(&process, path.c_str(), &actions, &attributes,
                     const_cast<char* const*>(arguments), environ);
}

std::string DescribeEnding(std::optional<int> status) {
  if (!status) return "ended";
  return WIFSIGNALED(*status) ? Text("was ended by signal ", WTERMSIG(*status))
                              : Text("exited with status ", WEXITSTATUS(*status));
}

}  // namespace

Result<std::string> FindEmulator() {
  const char* folders = std::getenv("PATH");
  for (std::string_view folder : NonblankParts(folders != nullptr ? folders : "", ':')) {
    std::error_code error;
    const std::filesystem::path path =
        std::filesystem::absolute(PathIn(folder, kEmulatorName), error);
    if (is_regular_file(path, error) && access(path.c_str(), X_OK) == 0) {
      return path.string();
    }
  }
  return BackendFailure(kEmulatorName,
                        " is not on the PATH; install it (Debian's package is qemu-user), or use "
                        "target=host, which gives the same bytes");
}

Result<std::unique_ptr<Emulator>> Emulator::Start(const std::string& path,
                                                  std::span<const std::byte> program) {
  const auto refuse = [&](int error) { return IoError(Text("cannot start ", path), error); };
  std::unique_ptr<Emulator> emulator(new Emulator);
  // A socket and not a pipe, because only a socket can be written without risk of SIGPIPE.
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) return refuse(errno);
  emulator->stream_ = Raise(ends[0]);
  const int far_end = Raise(ends[1]);
  const int log = emulator->log_ = Raise(memfd_create("baton-hexagon-log", MFD_CLOEXEC));
  const int file = Raise(memfd_create("baton-hexagon", MFD_CLOEXEC));
  const Cleanup closer([&] {
    CloseIfOpen(far_end);
    CloseIfOpen(file);
  });
  if (emulator->stream_ < 0 || far_end < 0 || log < 0 || file < 0) return refuse(errno);
  for (size_t done = 0; done < program.size();) {
    const ssize_t count = pwrite(file, program.data() + done, program.size() - done, done);
    if (count < 0) return refuse(errno);
    done += count;
  }
  pid_t process = 0;
  if (const int error = Spawn(path, {far_end, log, log, file}, process)) return refuse(error);
  emulator->process_ = process;
  return emulator;
}

Emulator::~Emulator() {
  if (process_ != 0) Reap();
  CloseIfOpen(stream_);
  CloseIfOpen(log_);
}

Status Emulator::Write(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t count =
        Uninterrupted([&] { return send(stream_, bytes.data(), bytes.size(), MSG_NOSIGNAL); });
    if (count <= 0) return Failure();
    bytes = bytes.subspan(count);
  }
  return {};
}

Status Emulator::Read(std::span<std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t count = Uninterrupted([&] { return read(stream_, bytes.data(), bytes.size()); });
    if (count <= 0) return Failure();
    bytes = bytes.subspan(count);
  }
  return {};
}

bool Emulator::WaitForReply(std::chrono::milliseconds patience) const {
  pollfd watch = {stream_, POLLIN, 0};
  return poll(&watch, 1, patience.count()) > 0;
}

std::optional<int> Emulator::Reap() {
  const pid_t process = std::exchange(process_, 0);
  int status = 0;
  // It is killed only while it is known to be a child: an app may reap all its children, and their
  // numbers are then used again. One that is already on its way out keeps its own status.
  pid_t reaped = waitpid(process, &status, WNOHANG);
  if (reaped == 0) {
    kill(process, SIGKILL);
    reaped = Uninterrupted([&] { return waitpid(process, &status, 0); });
  }
  return reaped == process ? std::optional(status) : std::nullopt;
}

Status Emulator::Failure() {
  if (!failure_.ok()) return failure_;
  const std::string ending = DescribeEnding(process_ != 0 ? Reap() : std::nullopt);
  std::string words(300, '\0');
  words.resize(std::max<ssize_t>(pread(log_, words.data(), words.size(), 0), 0));
  const std::string_view said = Trimmed(words);
  failure_ = {StatusCode::kIoError, Text("the Hexagon executor's process, ", kEmulatorName, ", ",
                                         ending, said.empty() ? "" : ": ", Printable(said))};
  return failure_;
}

}  // namespace baton::htp
