// Prefetching on the host. The SMs of a large machine do not fit its cache, and each event is for
// another SM, so most of a simulation's time would go to misses that come one after the other.
#pragma once

#include <cstddef>

namespace vdc::sim {

/// Only a hint: the bytes need not exist.
inline void warm(const void* start, std::size_t bytes) {
  if (start == nullptr) return;
  constexpr std::size_t kLineBytes = 64;
  for (std::size_t at = 0; at < bytes; at += kLineBytes) {
    __builtin_prefetch(static_cast<const std::byte*>(start) + at);
  }
}

template <class Object>
void warm(const Object& object) {
  warm(&object, sizeof(object));
}

/// Their state is also spread over more pages than the host's TLB holds. Only a hint, which takes
/// Linux 6.1, and some milliseconds.
void put_heap_on_huge_pages();

}  // namespace vdc::sim
