// The commands and their options. This is the only file that uses CLI11.
#include "arguments.hpp"

#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "help.hpp"
#include "vdc/support/error.hpp"
#include "vdc/support/names.hpp"

namespace vdc::cli {
namespace {

class Parser {
 public:
  Parser() {
    app_.set_version_flag("--version", "vdc " VDC_VERSION, "Print the version and exit");
    app_.require_subcommand(0, 1);
    app_.get_formatter()->label("Excludes", "not with");
    app_.get_formatter()->label("Needs", "with");

    CLI::App& sim =
        add_job_command(Command::sim, Purpose::simulate, "sim",
                        "Simulate a step: its time, its floor, and where the time goes");
    add_trace_options(sim);
    add_no_verify(sim);

    CLI::App& run = add_job_command(Command::run, Purpose::run_on_gpu, "run",
                                    "Execute it, on the GPU or the reference executor");
    add_text(run, "--backend", "gpu|cpu", "Where to run it (default gpu)",
             [this](const std::string& name) { choose_backend(name); });
    run.add_flag("--check", arguments_.check, "Compare the values with a direct FP32 evaluation");
    add_trace_options(run);
    add_no_verify(run);

    CLI::App& compile = add_job_command(Command::compile, Purpose::compile, "compile",
                                        "Write the program as assembly");
    add_text(compile, "-o,--output", "P.vdc", "The file to write (default: standard output)",
             store_in(arguments_.output))
        ->excludes("--print-config");

    add_job_command(Command::check, Purpose::compile, "check",
                    "Verify it without running it: bounds, operands, deadlock, races");

    add_command(Command::list, "list", "List the shipped workloads, machines and schedules");
  }

  std::optional<Arguments> parse(int argc, const char* const* argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::CallForVersion& version) {
      fmt::print("{}\n", version.what());
      return std::nullopt;
    } catch (const CLI::CallForHelp&) {
      // Not as CLI11's footer, whose tables some versions reflow.
      fmt::print("{}\n\n{}", trim(app_.help()), further_help(command_name()));
      return std::nullopt;
    } catch (const CLI::ParseError& error) {
      fail(explain(error));
    }
    if (app_.get_subcommands().empty())
      fail("expected a command: sim, run, compile, check or list");
    if (arguments_.trace.path && arguments_.request.purpose == Purpose::run_on_cpu) {
      fail("--trace excludes --backend cpu, which keeps no time; 'vdc sim' traces without a GPU");
    }
    return arguments_;
  }

 private:
  using Action = std::function<void(const std::string&)>;

  static CLI::Option* add_text(CLI::App& command, const std::string& name, const std::string& value,
                               const std::string& help, const Action& action) {
    // An unset shell variable must not pass for a choice.
    const auto refuse_empty = [value](const std::string& text) {
      return text.empty() ? "expected " + value + ", not an empty word" : "";
    };
    return command.add_option_function<std::string>(name, action, help)
        ->type_name(value)
        ->check(refuse_empty);
  }

  static Action store_in(std::optional<std::string>& member) {
    return [&member](const std::string& text) { member = text; };
  }

  CLI::App& add_command(Command which, const std::string& name, const std::string& help) {
    CLI::App& command = *app_.add_subcommand(name, help);
    command.callback([this, which] { arguments_.command = which; });
    command.add_flag("--json", arguments_.json, "Print one JSON object and nothing else");
    return command;
  }

  /// CLI11 takes options in the order of their declaration, so `--batch` wins over its `--set`.
  CLI::App& add_job_command(Command which, Purpose purpose, const std::string& name,
                            const std::string& help) {
    CLI::App& command = add_command(which, name, help);
    Request& request = arguments_.request;
    command.preparse_callback([&request, purpose](std::size_t) { request.purpose = purpose; });
    command.add_option("W", request.workload, "A workload, a .vdc program, a model or a name")
        ->type_name("")
        ->required();
    add_text(command, "--machine", "M", "A machine file or name (default h100)",
             store_in(request.machine));
    add_text(command, "--schedule", "S", "A schedule file or name (default: the compiler's)",
             store_in(request.schedule));
    command.add_option("--set", "Override one key; repeatable")
        ->type_name("KEY=VALUE")
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
        ->each([&request](const std::string& text) {
          request.settings.push_back(parse_setting(text));
        });
    add_workload_key(command, "batch", "N", "Sequences (default 1)");
    add_workload_key(command, "context", "N[,N...]",
                     "Positions attended to, the new one included (default 1024)");
    add_workload_key(command, "steps", "N", "Decode steps in one launch (default 1)");
    add_workload_key(command, "seed", "N", "Of the random tensors (default 0)");
    command
        .add_flag("--print-config", arguments_.print_config,
                  "Only print the effective configuration, as YAML")
        ->excludes("--json");
    return command;
  }

  void add_workload_key(CLI::App& command, const std::string& key, const std::string& value,
                        const std::string& help) {
    add_text(command, "--" + key, value, help, [this, key](const std::string& text) {
      arguments_.request.settings.push_back({"workload." + key, text, "--" + key});
    });
  }

  void add_no_verify(CLI::App& command) {
    command.add_flag("--no-verify", arguments_.no_verify, "Do not verify a .vdc program first");
  }

  void add_trace_options(CLI::App& command) {
    TraceRequest& trace = arguments_.trace;
    add_text(command, "--trace", "FILE", "Write a trace for Perfetto", store_in(trace.path))
        ->excludes("--print-config");
    add_text(command, "--trace-window", "FROM,TO", "Trace only this time, as in 100us,250us",
             store_in(trace.window))
        ->needs("--trace");
    add_text(command, "--trace-sms", "LIST", "Trace only these SMs, as in 0-3,131",
             store_in(trace.sms))
        ->needs("--trace");
  }

  void choose_backend(const std::string& name) {
    const bool gpu =
        YamlNode::string(name).located("--backend").choice("backend", {"gpu", "cpu"}) == 0;
    arguments_.request.purpose = gpu ? Purpose::run_on_gpu : Purpose::run_on_cpu;
  }

  /// Empty if the line names none.
  [[nodiscard]] std::string command_name() const {
    const std::vector<CLI::App*> given = app_.get_subcommands();
    return given.empty() ? "" : given.front()->get_name();
  }

  /// A word that CLI11 could not place is the likeliest cause of whatever error it then found.
  [[nodiscard]] std::string explain(const CLI::ParseError& error) const {
    const std::vector<std::string> strays = app_.remaining(true);
    if (strays.empty()) return error.what();
    const std::string& stray = strays.front();
    const bool in_command = app_.remaining().empty();
    Names valid;
    if (stray.starts_with('-')) {
      const CLI::App& owner = in_command ? *app_.get_subcommands().front() : app_;
      for (const CLI::Option* option : owner.get_options()) {
        for (const std::string& name : option->get_lnames()) valid.push_back("--" + name);
      }
      return unknown_name("option", stray.substr(0, stray.find('=')), valid);
    }
    if (in_command) return "unexpected argument " + quote(stray);
    for (const CLI::App* command : app_.get_subcommands({})) valid.push_back(command->get_name());
    return unknown_name("command", stray, valid);
  }

  [[noreturn]] void fail(const std::string& message) const {
    throw InputError(fmt::format("{}\nSee '{} --help'.", message, trim("vdc " + command_name())));
  }

  CLI::App app_{"Compiles workloads to micro-op streams, simulates them, and runs them on a GPU.",
                "vdc"};
  Arguments arguments_;
};

}  // namespace

std::optional<Arguments> parse_arguments(int argc, const char* const* argv) {
  return Parser().parse(argc, argv);
}

}  // namespace vdc::cli
