#include "base/draft_file.h"

#include <fcntl.h>
#include <sys/stat.h>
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

std::string NameBeside(const std::string& target) {
  return PathBeside(target, Text(".baton-", std::random_device()(), ".tmp"));
}

// Nothing unless both exist. std::filesystem::equivalent refuses to compare pipes and devices.
std::optional<bool> HaveOneInode(const std::string& a, const std::string& b) {
  struct stat first = {};
  struct stat second = {};
  if (stat(a.c_str(), &first) != 0 || stat(b.c_str(), &second) != 0) return {};
  return first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

// It may be a regular file, which then holds more than one result.
bool IsInherited(const std::string& path) {
  return path.starts_with("/dev/fd/") || path.starts_with("/proc/self/fd/") ||
         IsSameFile(path, "/dev/stdout") || IsSameFile(path, "/dev/stderr");
}

// The file at the end need not exist.
std::string FollowLinks(std::string path) {
  constexpr int kMostLinks = 40;
  for (int i = 0; i < kMostLinks; ++i) {
    std::error_code error;
    const std::string next = fs::read_symlink(path, error);
    if (error) break;
    path = next.starts_with('/') ? next : PathBeside(path, next);
  }
  return path;
}

}  // namespace

Status CreateFolder(const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  return error ? IoError(Text("cannot create the folder ", path), error.value()) : Status();
}

bool IsSameFile(const std::string& a, const std::string& b) {
  if (const std::optional<bool> same = HaveOneInode(a, b)) return *same;
  return fs::path(a).filename() == fs::path(b).filename() &&
         HaveOneInode(PathBeside(a, "."), PathBeside(b, ".")).value_or(false);
}

DraftFile::DraftFile(std::string path, Kind kind) : path_(std::move(path)), target_(path_) {
  if (kind == Kind::kDisposable) return;
  std::error_code ignored;  // Writing meets the same error, and reports it.
  const fs::file_status status = fs::status(path_, ignored);
  stream_ = fs::is_other(status) || IsInherited(path_);
  folder_ = fs::is_directory(status);
  durable_ = !stream_;
  if (stream_) return;
  if (fs::exists(status))
    permissions_ = static_cast<unsigned>(status.permissions() & fs::perms::all);
  // Renaming onto a symbolic link would replace the link and not its file.
  target_ = FollowLinks(path_);
}

DraftFile::~DraftFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

Status DraftFile::Write(std::span<const std::span<const std::byte>> pieces) {
  if (folder_) return Failure(EISDIR);
  if (!stream_) {
    if (!uninterrupted_) uninterrupted_.emplace();
    temporary_ = WriteThenName(pieces);
    if (!temporary_.empty()) return {};
  }
  const int descriptor =
      stream_ ? open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC) : CreateTemporary();
  if (descriptor < 0) return Failure(errno);
  int error = Fill(descriptor, pieces) ? 0 : errno;
  // A network's file system may find only now that it is full.
  if (close(descriptor) != 0 && error == 0 && errno != EINTR) error = errno;
  return error != 0 ? Failure(error) : Status();
}

Status DraftFile::Commit() {
  if (!stream_ && std::rename(temporary_.c_str(), target_.c_str()) != 0) return Failure(errno);
  temporary_.clear();
  return {};
}

bool DraftFile::Fill(int descriptor, Content pieces) const {
  if (permissions_) fchmod(descriptor, *permissions_);  // Some file systems have none.
  for (std::span<const std::byte> bytes : pieces) {
    while (!bytes.empty()) {
      const ssize_t count = write(descriptor, bytes.data(), bytes.size());
      if (count < 0 && errno != EINTR) return false;
      if (count > 0) bytes = bytes.subspan(count);
    }
  }
  return !durable_ || fsync(descriptor) == 0;
}

// Writes a file that gets a name only once it is whole, so that a process that is killed meanwhile
// leaves nothing. Returns the name, which is empty after any failure. Android forbids apps to link.
std::string DraftFile::WriteThenName([[maybe_unused]] Content pieces) const {
#if defined(O_TMPFILE) && !defined(__ANDROID__)
  std::string name = NameBeside(target_);
  const int descriptor =
      open(PathBeside(target_, ".").c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666);
  if (descriptor < 0) return {};
  const Cleanup closer([descriptor] { close(descriptor); });
  const std::string unnamed = Text("/proc/self/fd/", descriptor);
  if (Fill(descriptor, pieces) &&
      linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0) {
    return name;
  }
#endif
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
