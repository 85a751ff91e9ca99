// Writes files so that no reader ever sees part of one.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include "base/interruption.h"
#include "baton/status.h"

namespace baton {

// Makes the folder and its parents, unless they exist.
Status CreateFolder(const std::string& path);

// Whether both paths lead to one file, device or pipe, or would once that is made.
bool IsSameFile(const std::string& a, const std::string& b);

// A file on its way to `path`, under a unique name. Unless it is committed, it leaves nothing
// behind.
class DraftFile {
 public:
  enum class Kind {
    // The user chose the path. A symbolic link is followed, and an inherited descriptor, a device
    // or
    // a pipe is written directly. A file reaches the disk before it takes the place of another,
    // whose permissions it keeps.
    kResult,
    // It can be made again, and replaces whatever has its name.
    kDisposable,
  };

  explicit DraftFile(std::string path, Kind kind = Kind::kResult);
  DraftFile(const DraftFile&) = delete;
  DraftFile& operator=(const DraftFile&) = delete;
  ~DraftFile();

  bool is_stream() const { return stream_; }

  // The whole content, in one call.
  Status Write(std::span<const std::span<const std::byte>> pieces);
  Status Commit();

 private:
  using Content = std::span<const std::span<const std::byte>>;

  bool Fill(int descriptor, Content pieces) const;
  std::string WriteThenName(Content pieces) const;
  int CreateTemporary();
  Status Failure(int error_number) const;

  std::optional<Uninterrupted> uninterrupted_;  // From just before `temporary_` exists.
  std::string path_;
  std::string target_;
  std::string temporary_;
  std::optional<unsigned> permissions_;
  bool stream_ = false;
  bool folder_ = false;
  bool durable_ = false;
};

}  // namespace baton
