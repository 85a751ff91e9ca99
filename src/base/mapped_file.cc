#include "base/mapped_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <map>
#include <mutex>
#include <utility>

#include "base/cleanup.h"
#include "base/errors.h"

namespace baton {
namespace {

// Evicting any memory but these would lose its contents.
struct LiveMappings {
  // It is never destroyed, since a static model may outlive it.
  static LiveMappings& Get() {
    static auto* const kMappings = new LiveMappings;
    return *kMappings;
  }

  std::mutex mutex;
  std::map<void*, size_t> sizes;
};

std::shared_ptr<void> OwnMapping(void* start, size_t size) {
  LiveMappings& live = LiveMappings::Get();
  const auto unmap = [&live, size](void* address) {
    const std::scoped_lock lock(live.mutex);
    live.sizes.erase(address);
    munmap(address, size);
  };
  std::shared_ptr<void> owner(start, unmap);
  const std::scoped_lock lock(live.mutex);
  live.sizes[start] = size;
  return owner;
}

Result<SharedBytes> ReadStream(int descriptor, const std::string& path) {
  constexpr int64_t kMaxBytes = int64_t{1} << 31;
  Buffer buffer;
  int64_t size = 0;
  while (true) {
    if (size == buffer.size()) {
      if (size == kMaxBytes) {
        return ResourceExhausted(path, " is a stream of over 2 GB; save it to a file first");
      }
      Result<Buffer> larger = Buffer::Allocate(std::max<int64_t>(2 * size, 1 << 16));
      if (!larger.ok()) return Within(Text("reading ", path), larger.status());
      std::copy_n(buffer.data(), size, larger->data());
      buffer = *std::move(larger);
    }
    const ssize_t count = read(descriptor, buffer.data() + size, buffer.size() - size);
    if (count == 0) return SharedBytes(std::move(buffer)).Slice(0, size);
    if (count > 0) {
      size += count;
    } else if (errno != EINTR) {
      return IoError(Text("cannot read ", path), errno);
    }
  }
}

}  // namespace

Result<SharedBytes> MapFile(const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return IoError(Text("cannot open ", path), errno);
  const Cleanup closer([descriptor] { close(descriptor); });

  struct stat file = {};
  if (fstat(descriptor, &file) != 0) return IoError(Text("cannot read ", path), errno);
  if (!S_ISREG(file.st_mode)) return ReadStream(descriptor, path);
  Result<SharedBytes> bytes = MapFileRange(descriptor, 0, file.st_size);
  if (!bytes.ok()) return Within(path, bytes.status());
  return bytes;
}

Result<SharedBytes> MapFileRange(int descriptor, int64_t offset, int64_t length) {
  struct stat file = {};
  if (fstat(descriptor, &file) != 0) {
    return IoError(Text("cannot read file descriptor ", descriptor), errno);
  }
  // Touching a mapped page past the end of the file would raise SIGBUS.
  if (offset < 0 || length < 0 || offset > file.st_size || length > file.st_size - offset) {
    return InvalidArgument(length, " bytes at offset ", offset, " do not lie inside a file of ",
                           file.st_size, " bytes");
  }
  if (length == 0) return SharedBytes();

  const int64_t lead = offset % sysconf(_SC_PAGESIZE);
  if (!std::in_range<ptrdiff_t>(lead + length)) {
    return ResourceExhausted("a 32-bit process cannot map ", length, " bytes");
  }
  const size_t mapped = lead + length;
  void* start = mmap(nullptr, mapped, PROT_READ, MAP_PRIVATE, descriptor, offset - lead);
  if (start == MAP_FAILED) return IoError("cannot map the file", errno);
  return SharedBytes({static_cast<const std::byte*>(start) + lead, static_cast<size_t>(length)},
                     OwnMapping(start, mapped));
}

void EvictFilesHolding(std::span<const std::byte* const> addresses) {
  LiveMappings& live = LiveMappings::Get();
  const std::scoped_lock lock(live.mutex);
  for (const auto& mapping : live.sizes) {
    const auto start = reinterpret_cast<uintptr_t>(mapping.first);
    const auto is_inside = [&](const std::byte* address) {
      return reinterpret_cast<uintptr_t>(address) - start < mapping.second;
    };
    if (std::ranges::any_of(addresses, is_inside)) {
      madvise(mapping.first, mapping.second, MADV_DONTNEED);
    }
  }
}

}  // namespace baton
