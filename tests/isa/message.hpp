// Helps tests look at what an error says.
#pragma once

#include <doctest/doctest.h>

#include <string>
#include <string_view>

namespace vdc::testing {

/// The message of the `Error` that `action` throws, or "no error".
template <class Error, class Action>
std::string message_of(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

inline void check_mentions(const std::string& text, std::string_view part) {
  INFO("expected '", std::string(part), "' in: ", text);
  CHECK(text.find(part) != std::string::npos);
}

}  // namespace vdc::testing
