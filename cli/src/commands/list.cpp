// `vdc list`: names the files that ship with vdc.
#include <fmt/format.h>

#include "command.hpp"
#include "print.hpp"
#include "vdc/analysis/results.hpp"

namespace vdc::cli {
namespace {

constexpr std::string_view kExamples = R"(Examples:
  vdc list --json
  vdc sim mlp --print-config > mine.yaml     Start a file of your own from a shipped one
)";

void print_shelves() {
  for (const Shelf& shelf : kShelves) {
    Table table({Align::left, Align::left});
    for (const ShippedFile& file : shipped_files(shelf.kind)) table.add({file.name, file.summary});
    fmt::print("{}{}:\n{}", &shelf == kShelves.data() ? "" : "\n", shelf.title, table.text());
  }
}

class ListCommand : public Command {
 public:
  ListCommand() : Command("list", "List the shipped workloads, machines, schedules and sweeps") {}

  void declare(Options& /*options*/) override {}

  [[nodiscard]] std::string further_help() const override { return std::string(kExamples); }

  void execute(Format format) override {
    format == Format::json ? print(shipped_json()) : print_shelves();
  }
};

}  // namespace

std::unique_ptr<Command> list_command() { return std::make_unique<ListCommand>(); }

}  // namespace vdc::cli
