// The `vdc` program: carries out one command, and turns every failure into a message and a code.
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <new>

#include "parser.hpp"
#include "vdc/support/error.hpp"
#include "vdc/support/input_files.hpp"

namespace vdc::cli {
namespace {

constexpr int kBadInput = 2;
constexpr int kInternalError = 70;  // EX_SOFTWARE

int fail(int exit_code, const char* kind, const char* message) {
  std::fflush(stdout);
  std::fprintf(stderr, "vdc: %s: %s\n", kind, message);
  return exit_code;
}

/// 0 if all that was printed has been written. A write that failed earlier shows only in the
/// stream's flag, since its bytes are gone.
int finish_printing() {
  if (std::fflush(stdout) != 0) {
    return fail(kBadInput, "error: cannot write to standard output", std::strerror(errno));
  }
  return std::ferror(stdout) == 0 ? 0 : fail(kBadInput, "error", "cannot write to standard output");
}

}  // namespace
}  // namespace vdc::cli

int main(int argc, char** argv) {
  using namespace vdc::cli;
  try {
    const vdc::FileGuard guard;
    const Commands commands = all_commands();
    if (const std::optional<Invocation> invocation = parse_command_line(commands, argc, argv)) {
      invocation->command->execute(invocation->format);
    }
    return finish_printing();
  } catch (const vdc::Error& error) {
    return fail(error.exit_code(), "error", error.what());
  } catch (const std::bad_alloc&) {
    return fail(kBadInput, "error", "out of memory: the workload is too large for this host");
  } catch (const std::exception& error) {
    if (std::ferror(stdout) != 0) return finish_printing();
    return fail(kInternalError, "internal error", error.what());
  } catch (...) {
    return fail(kInternalError, "internal error", "an exception of unknown type");
  }
}
