// The `vdc` program: carries out one command, and turns every failure into a message and a code.
#include <fmt/core.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <new>

#include "arguments.hpp"
#include "printer.hpp"
#include "vdc/isa/assembly.hpp"
#include "vdc/support/error.hpp"
#include "vdc/support/files.hpp"

namespace vdc::cli {
namespace {

constexpr int kBadInput = 2;
constexpr int kInternalError = 70;  // EX_SOFTWARE

void note(const std::string& message) { std::fprintf(stderr, "vdc: %s\n", message.c_str()); }

Job load(const Arguments& arguments) { return make_job(configure(arguments.request, note)); }

/// The compiler's programs are verified only on request, by `vdc check`.
Job load_to_launch(const Arguments& arguments) {
  Job job = load(arguments);
  if (!job.graph && !arguments.no_verify) {
    for (const std::string& warning : verify(job.program()).warnings) note("warning: " + warning);
  }
  return job;
}

void simulate(const Arguments& arguments, const Printer& printer) {
  const Job job = load_to_launch(arguments);
  printer.simulation(job, simulate_job(job, arguments.trace, note));
}

void run(const Arguments& arguments, const Printer& printer) {
  const Job job = load_to_launch(arguments);
  const bool on_gpu = arguments.request.purpose == Purpose::run_on_gpu;
  const RunResult result = on_gpu ? run_on_gpu(job, arguments.check, arguments.trace, note)
                                  : run_on_cpu(job, arguments.check, note);
  printer.run(job, result);
  if (result.check && !result.check->passed()) throw ProgramError(describe(*result.check));
}

void compile(const Arguments& arguments, const Printer& printer) {
  const Job job = load(arguments);
  if (!arguments.output && !arguments.json) {
    fmt::print("{}", disassemble(job.program()));
    return;
  }
  if (arguments.output) write_file(*arguments.output, disassemble(job.program()));
  printer.compilation(job, program_size(job.program()));
}

void check(const Arguments& arguments, const Printer& printer) {
  const Job job = load(arguments);
  printer.verification(job, verify(job.program()));
}

void execute(const Arguments& arguments) {
  if (arguments.print_config) {
    fmt::print("{}", format_configuration(configure(arguments.request, note)));
    return;
  }
  const auto printer = arguments.json ? make_json_printer() : make_text_printer();
  switch (arguments.command) {
    case Command::sim: return simulate(arguments, *printer);
    case Command::run: return run(arguments, *printer);
    case Command::compile: return compile(arguments, *printer);
    case Command::check: return check(arguments, *printer);
    case Command::list: return printer->shipped();
  }
}

int fail(int exit_code, const char* kind, const char* message) {
  std::fflush(stdout);
  std::fprintf(stderr, "vdc: %s: %s\n", kind, message);
  return exit_code;
}

int fail_to_print() {
  return fail(kBadInput, "error: cannot write to standard output", std::strerror(errno));
}

}  // namespace
}  // namespace vdc::cli

int main(int argc, char** argv) {
  using namespace vdc::cli;
  try {
    if (const std::optional<Arguments> arguments = parse_arguments(argc, argv)) execute(*arguments);
    return std::fflush(stdout) == 0 ? 0 : fail_to_print();
  } catch (const vdc::Error& error) {
    return fail(error.exit_code(), "error", error.what());
  } catch (const std::bad_alloc&) {
    return fail(kBadInput, "error", "out of memory: the workload is too large for this host");
  } catch (const std::exception& error) {
    if (std::ferror(stdout) != 0) return fail_to_print();
    return fail(kInternalError, "internal error", error.what());
  } catch (...) {
    return fail(kInternalError, "internal error", "an exception of unknown type");
  }
}
