// Asks Linux for huge pages.
#include "warm.hpp"

#include <linux/mman.h>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <memory>

namespace vdc::sim {

void put_heap_on_huge_pages() {
#if defined(MADV_COLLAPSE) && defined(__GLIBC__)
  constexpr std::size_t kHugePageBytes = std::size_t{2} << 20U;
  // Other threads' heaps count too, so this may reach before the start. Linux skips what is no
  // memory, and the advice changes no byte.
  std::size_t bytes = mallinfo2().arena;
  void* start = static_cast<std::byte*>(sbrk(0)) - bytes;
  if (std::align(kHugePageBytes, kHugePageBytes, start, bytes) == nullptr) return;
  madvise(start, bytes / kHugePageBytes * kHugePageBytes, MADV_COLLAPSE);
#endif
}

}  // namespace vdc::sim
