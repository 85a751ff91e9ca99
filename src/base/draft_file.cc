#include "base/draft_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <random>
#include <system_error>
#include <utility>

#include "base/cleanup.h"
#include "base/errors.h"
#include "base/paths.h"

namespace baton {
namespace {

namespace fs = std::filesystem;

using Content = std::span<const std::span<const std::byte>>;

bool WriteAll(int descriptor, Content pieces, bool durable) {
  for (std::span<const std::byte> bytes : pieces) {
    while (!bytes.empty()) {
      const ssize_t count = write(descriptor, bytes.data(), bytes.size());
      if (count < 0 && errno != EINTR) return false;
      if (count > 0) bytes = bytes.subspan(count);
    }
  }
  return !durable || fsync(descriptor) == 0;
}

std::string NameBeside(const std::string& target) {
  return PathBeside(target, Text(".baton-", std::random_device()(), ".tmp"));
}

// Writes a file that gets a name only once it is whole, so that a process that is killed meanwhile
// leaves nothing. Returns the name, which is empty after any failure. Android forbids apps to link.
std::string WriteThenName([[maybe_unused]] const std::string& target,
                          [[maybe_unused]] Content pieces, [[maybe_unused]] bool durable) {
#if defined(O_TMPFILE) && !defined(__ANDROID__)
  std::string name = NameBeside(target);
  const int descriptor =
      open(PathBeside(target, ".").c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666);
  if (descriptor < 0) return {};
  const Cleanup closer([descriptor] { close(descriptor); });
  const std::string unnamed = Text("/proc/self/fd/", descriptor);
  if (WriteAll(descriptor, pieces, durable) &&
      linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0) {
    return name;
  }
#endif
  return {};
}

}  // namespace

Status CreateFolder(const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  return error ? IoError(Text("cannot create the folder ", path), error.value()) : Status();
}

DraftFile::DraftFile(std::string path, Kind kind) : path_(std::move(path)), target_(path_) {
  if (kind == Kind::kDisposable) return;
  std::error_code ignored;  // Writing meets the same error, and reports it.
  const fs::file_status status = fs::status(path_, ignored);
  // Standard output may be a regular file, which then holds more than this result.
  stream_ = fs::is_other(status) || fs::equivalent(path_, "/dev/stdout", ignored);
  folder_ = fs::is_directory(status);
  durable_ = !stream_;
  // Renaming onto a symbolic link would replace the link and not its file.
  if (fs::is_regular_file(status)) target_ = fs::canonical(path_, ignored);
}

DraftFile::~DraftFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

Status DraftFile::Write(std::span<const std::span<const std::byte>> pieces) {
  if (folder_) return Failure(EISDIR);
  if (!stream_) {
    if (!uninterrupted_) uninterrupted_.emplace();
    temporary_ = WriteThenName(target_, pieces, durable_);
    if (!temporary_.empty()) return {};
  }
  const int descriptor =
      stream_ ? open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC) : CreateTemporary();
  if (descriptor < 0) return Failure(errno);
  int error = WriteAll(descriptor, pieces, durable_) ? 0 : errno;
  // A network's file system may find only now that it is full.
  if (close(descriptor) != 0 && error == 0 && errno != EINTR) error = errno;
  return error != 0 ? Failure(error) : Status();
}

Status DraftFile::Commit() {
  if (!stream_ && std::rename(temporary_.c_str(), target_.c_str()) != 0) return Failure(errno);
  temporary_.clear();
  return {};
}

int DraftFile::CreateTemporary() {
  std::string name = NameBeside(target_);
  const int descriptor = open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor >= 0) temporary_ = std::move(name);
  return descriptor;
}

Status DraftFile::Failure(int error_number) const {
  return IoError(Text("cannot write ", path_), error_number);
}

}  // namespace baton
