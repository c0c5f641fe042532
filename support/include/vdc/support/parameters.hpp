// Parameters that are declared once, a line each. Reading a file, `--set`, `--print-config` and the
// help all derive from that line:
//
//   Parameters parameters(Machine& machine) {
//     return {"machine", {
//         {"sms", &machine.sms, Measure::none, {1, 1024}, "Streaming multiprocessors"},
//         {"hbm.latency", &machine.hbm.latency, Measure::seconds, {0, 1e-3}, "Of an idle read"},
//     }};
//   }
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "vdc/support/units.hpp"
#include "vdc/support/yaml.hpp"

namespace vdc {

/// One `--set KEY=VALUE`.
struct Setting {
  /// Begins messages about it.
  [[nodiscard]] std::string where() const { return origin.empty() ? "--set " + key : origin; }

  std::string key;  ///< With its section: `machine.hbm.bandwidth`.
  std::string value;
  std::string origin{};  ///< What messages call it, if not "--set KEY": `--batch`, say.
};

/// Splits KEY=VALUE. Throws InputError unless the key starts with a section and a dot.
[[nodiscard]] Setting parse_setting(std::string_view text);

struct Parameter {
  /// A list is written `[1, 2]` or `1,2`. A text with a comma needs the first form, and quotes. An
  /// optional that is empty is written `auto`.
  using Member = std::variant<int*, std::int64_t*, std::optional<std::int64_t>*, double*, bool*,
                              std::string*, std::vector<int>*, Names*>;

  std::string name;  ///< Dots stand for nested mappings.
  Member member;
  Measure measure = Measure::none;
  Range range;  ///< Of a number, or of each in a list.
  std::string help;
};

/// A parameter as a help text or a manual shows it.
struct ParameterHelp {
  std::string key;    ///< With its section.
  std::string value;  ///< The present one.
  std::string valid;  ///< "1 to 256", "true or false".
  std::string help;
};

/// A view of one object's parameters. The object must outlive it.
struct Parameters {
  std::string section;
  std::vector<Parameter> all;

  /// Assigns what `mapping` gives, under nested or dotted keys, and checks its `format`. Any other
  /// key is an error, but for `other_keys`, which the caller reads.
  void read(const YamlNode& mapping, const Names& other_keys = {}) const;

  /// Assigns, in order, those settings that belong to this section. An unknown key is an error.
  void apply(const std::vector<Setting>& settings) const;

  /// A mapping that `read` accepts and that restores every value exactly.
  [[nodiscard]] YamlNode to_yaml() const;

  [[nodiscard]] std::vector<ParameterHelp> describe() const;
};

}  // namespace vdc
