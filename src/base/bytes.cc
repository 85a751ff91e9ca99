#include "base/bytes.h"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <new>

#include "base/errors.h"
#include "base/memory_budget.h"
#include "base/paging.h"

#ifdef BATON_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#endif

namespace baton {

// A buffer's memory starts with its charge.
void Buffer::Free::operator()(void* memory) const {
  const MemoryCharge charge = std::move(*static_cast<MemoryCharge*>(memory));
  std::free(memory);
}

Result<Buffer> Buffer::Allocate(int64_t size) {
  const auto failure = [size] { return ResourceExhausted("cannot allocate ", size, " bytes"); };
  if (size < 0 || size >= std::numeric_limits<ptrdiff_t>::max() - 3 * kHugePageBytes) {
    return failure();
  }
  const Paging paging = PagingFor(size);
  BATON_ASSIGN_OR_RETURN(MemoryCharge charge, MemoryCharge::Of(paging.bytes));
  size_t space = paging.bytes + paging.alignment;
  // calloc gets large blocks from the system already zeroed, so untouched pages cost nothing.
  void* const memory = std::calloc(sizeof(MemoryCharge) + space, 1);
  if (memory == nullptr) return failure();

  Buffer buffer;
  buffer.memory_.reset(new (memory) MemoryCharge(std::move(charge)));
  void* start = static_cast<MemoryCharge*>(memory) + 1;
  buffer.data_ = static_cast<std::byte*>(std::align(paging.alignment, paging.bytes, start, space));
  paging.Advise(buffer.data_);
  buffer.size_ = size;
#ifdef BATON_ADDRESS_SANITIZER
  // Or the padding on both sides would hide small overruns.
  ASAN_POISON_MEMORY_REGION(static_cast<MemoryCharge*>(memory) + 1,
                            paging.bytes + paging.alignment);
  ASAN_UNPOISON_MEMORY_REGION(buffer.data_, size);
#endif
  return buffer;
}

Status Buffer::Reserve(int64_t size) {
  if (data_ != nullptr && size <= size_) return {};
  // With room to spare, if there is any, so that what grows a little at a time is seldom allocated
  // again.
  const int64_t generous = std::max(size, size_ + size_ / 2);
  Result<Buffer> larger = Allocate(generous);
  if (!larger.ok() && generous > size) larger = Allocate(size);
  BATON_ASSIGN_OR_RETURN(*this, std::move(larger));
  return {};
}

SharedBytes::SharedBytes(Buffer buffer)
    : bytes_(buffer.data(), buffer.size()), owner_(std::make_shared<Buffer>(std::move(buffer))) {}

Result<SharedBytes> SharedBytes::CopyOf(std::span<const std::byte> bytes) {
  BATON_ASSIGN_OR_RETURN(Buffer copy, Buffer::Allocate(std::ssize(bytes)));
  std::ranges::copy(bytes, copy.data());
  return SharedBytes(std::move(copy));
}

Result<SharedBytes> SharedBytes::Aligned(int64_t alignment) const {
  if (reinterpret_cast<uintptr_t>(data()) % alignment == 0) return *this;
  return CopyOf(bytes_);
}

}  // namespace baton
