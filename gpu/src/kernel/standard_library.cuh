// The little of the standard library that the kernel and the headers of isa/ use. NVRTC has none of
// it, and is given this file for each standard header.
#pragma once

#define INT32_MAX 0x7FFFFFFF
#define INT32_MIN (-INT32_MAX - 1)
#define FLT_MAX 0x1.FFFFFEp127F
#define FLT_MIN 0x1p-126F
#define INFINITY __builtin_bit_cast(float, 0x7F800000)
#define M_LOG2E 1.4426950408889634074

namespace std {

using int32_t = int;
using int64_t = long long;
using uint8_t = unsigned char;
using uint16_t = unsigned short;
using uint32_t = unsigned;
using uint64_t = unsigned long long;
using size_t = decltype(sizeof(0));
enum class byte : unsigned char {};

using ::memcpy;

template <class T>
constexpr T min(T a, T b) {
  return b < a ? b : a;
}
template <class T>
constexpr T max(T a, T b) {
  return a < b ? b : a;
}

template <class T, size_t count>
struct array {
  T elements[count];

  constexpr T& operator[](size_t index) { return elements[index]; }
  constexpr const T& operator[](size_t index) const { return elements[index]; }
  constexpr T* data() { return elements; }
  constexpr const T* data() const { return elements; }
  constexpr const T* begin() const { return elements; }
  constexpr const T* end() const { return elements + count; }
  bool operator==(const array&) const = default;
};

// Only declarations for the host name these two.
struct string_view {
  constexpr string_view(const char* /*text*/) {}
};
template <class T>
class span;

template <class A, class B>
constexpr bool is_same_v = false;
template <class A>
constexpr bool is_same_v<A, A> = true;

template <bool first, class A, class B>
struct conditional {
  using type = A;
};
template <class A, class B>
struct conditional<false, A, B> {
  using type = B;
};
template <bool first, class A, class B>
using conditional_t = typename conditional<first, A, B>::type;
template <class T>
using type_identity_t = conditional_t<true, T, T>;

}  // namespace std
