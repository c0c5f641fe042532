// The examples and explanations in `--help`.
#include "help.hpp"

#include <fmt/core.h>

#include <map>

#include "table.hpp"
#include "vdc/analysis/job.hpp"

namespace vdc::cli {
namespace {

constexpr std::string_view kOverview = R"(Examples:
  vdc list                             The names that ship with vdc
  vdc sim qwen3-8b                     Time one decode step on a simulated H100
  vdc run qwen3-8b --check             Run the same program on the GPU, and check its values
  vdc compile mlp -o mlp.vdc           Write the program as assembly
  vdc check mlp.vdc                    Verify that it cannot fault, hang or race
  vdc sim --help                       A command's options, and every key for --set

Exit codes: 0 success; 1 the program is wrong (deadlock, race, failed check); 2 bad input or usage;
3 no usable GPU, or too little memory on it.
)";

constexpr std::string_view kListExamples = R"(Examples:
  vdc list --json
  vdc sim mlp --print-config > mine.yaml     Start a file of your own from a shipped one
)";

constexpr std::string_view kSimExamples = R"(  vdc sim qwen3-8b
  vdc sim llama-3.2-1b --context 100,2000,300 --json
  vdc sim qwen3-8b --set machine.hbm.bandwidth=4.5TB/s --set schedule.in_flight=96KiB
  vdc sim qwen3-8b --trace step.json --trace-window 1ms,1.3ms --trace-sms 0-3
  vdc sim mlp --print-config > mine.yaml && vdc sim mine.yaml
)";

constexpr std::string_view kRunExamples = R"(  vdc run qwen3-8b --check
  vdc run mlp --backend cpu --check
  vdc run qwen3-1.7b --batch 8 --steps 100 --json
  vdc run qwen3-8b --trace step.json --trace-sms 0-3
)";

constexpr std::string_view kCompileExamples = R"(  vdc compile mlp --set machine.sms=4 | less
  vdc compile qwen3-8b -o qwen.vdc && vdc sim qwen.vdc
  vdc compile qwen3-8b --json
)";

constexpr std::string_view kCheckExamples = R"(  vdc check mine.vdc
  vdc check qwen3-8b --batch 8 --json
)";

constexpr std::string_view kWorkloads =
    R"(W is a workload file, a .vdc program, a Hugging Face config.json or model folder, a printed
configuration, or a name from 'vdc list'. A list for --context is a ragged batch.
)";

std::string key_table() {
  Table table({Align::left, Align::left, Align::left});
  for (const ParameterHelp& key : settable_keys()) {
    // A default that is a sentence would push every row's meaning off the screen.
    constexpr std::size_t kLongestDefault = 16;
    table.add({key.key, key.value.size() <= kLongestDefault ? key.value : "", key.help});
  }
  return table.text();
}

}  // namespace

std::string further_help(std::string_view command) {
  if (command.empty()) return std::string(kOverview);
  if (command == "list") return std::string(kListExamples);
  const std::map<std::string_view, std::string_view> examples{{"sim", kSimExamples},
                                                              {"run", kRunExamples},
                                                              {"compile", kCompileExamples},
                                                              {"check", kCheckExamples}};
  return fmt::format(
      "{}\nExamples:\n{}\nKeys for --set, with their values for qwen3-8b on h100. Quantities need "
      "units.\n{}",
      kWorkloads, examples.at(command), key_table());
}

}  // namespace vdc::cli
