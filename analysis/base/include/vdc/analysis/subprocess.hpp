// Runs another program and collects what it prints.
#pragma once

#include <string>
#include <string_view>

#include "vdc/support/names.hpp"

namespace vdc {

struct Finished {
  bool succeeded = false;
  std::string output;
  std::string errors;
};

/// The first word is looked for on PATH. No shell is involved, so the others may be any text.
/// It does not inherit the variables whose names start with `hidden`, if that is given. Throws
/// InputError if the program cannot be started.
[[nodiscard]] Finished run_program(Names words, std::string_view hidden = {});

}  // namespace vdc
