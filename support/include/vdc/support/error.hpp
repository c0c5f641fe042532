// The three ways in which a command can fail. Each has an exit code of its own.
#pragma once

#include <stdexcept>

namespace vdc {

class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  [[nodiscard]] virtual int exit_code() const = 0;
};

/// The program is wrong: a deadlock, a race, a fault or a failed check.
class ProgramError : public Error {
 public:
  using Error::Error;
  [[nodiscard]] int exit_code() const override;
};

/// Bad input or usage.
class InputError : public Error {
 public:
  using Error::Error;
  [[nodiscard]] int exit_code() const override;
};

/// No usable GPU, or too little memory on it.
class DeviceError : public Error {
 public:
  using Error::Error;
  [[nodiscard]] int exit_code() const override;
};

}  // namespace vdc
