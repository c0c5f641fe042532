// The command line, parsed.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "vdc/analysis/job.hpp"
#include "vdc/analysis/trace_request.hpp"

namespace vdc::cli {

enum class Command : std::uint8_t { sim, run, compile, check, list };

struct Arguments {
  Command command = Command::list;
  Request request;
  bool json = false;
  bool print_config = false;
  bool check = false;
  bool no_verify = false;
  std::optional<std::string> output;
  TraceRequest trace;
};

/// Nothing if the line asked for help or the version, which is then printed. Throws InputError.
[[nodiscard]] std::optional<Arguments> parse_arguments(int argc, const char* const* argv);

}  // namespace vdc::cli
