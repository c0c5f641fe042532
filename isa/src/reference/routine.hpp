// A coroutine that its owner resumes, with its frame in storage that the owner reuses.
#pragma once

#include <coroutine>
#include <cstddef>
#include <utility>
#include <vector>

namespace vdc {

/// The base of a class whose member functions are Routines, of which one exists at a time.
struct RoutineOwner {
  std::vector<std::byte> frame;
};

class Routine {
 public:
  struct promise_type {
    static void* operator new(std::size_t bytes, RoutineOwner& owner) {
      if (owner.frame.size() < bytes) owner.frame.resize(bytes);
      return owner.frame.data();
    }
    static void operator delete(void* /*frame*/) {}

    Routine get_return_object() { return Routine(Handle::from_promise(*this)); }
    static std::suspend_always initial_suspend() { return {}; }
    static std::suspend_always final_suspend() noexcept { return {}; }
    static void return_void() {}
    static void unhandled_exception() { throw; }
  };

  Routine() = default;
  Routine(const Routine&) = delete;
  Routine(Routine&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
  Routine& operator=(const Routine&) = delete;
  Routine& operator=(Routine&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Routine() {
    if (handle_) handle_.destroy();
  }

  /// Runs to the next pause and returns true, or to the end, which frees the owner's frame.
  bool resume() {
    if (!handle_) return false;
    if (!handle_.done()) handle_.resume();
    if (handle_.done()) std::exchange(handle_, {}).destroy();
    return static_cast<bool>(handle_);
  }

 private:
  using Handle = std::coroutine_handle<promise_type>;
  explicit Routine(Handle handle) : handle_(handle) {}

  Handle handle_;
};

/// Awaiting this pauses the routine if `needed`, and then yields what `answer` holds by that time.
template <class Answer>
struct Pause {
  bool needed;
  const Answer* answer;

  [[nodiscard]] bool await_ready() const { return !needed; }
  void await_suspend(std::coroutine_handle<> /*routine*/) const {}
  Answer await_resume() const { return *answer; }
};

}  // namespace vdc
