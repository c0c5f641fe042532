// The keys under a schedule's `ops`: reading, writing and describing them.
#pragma once

#include <string>
#include <vector>

#include "vdc/compiler/schedule.hpp"
#include "vdc/isa/limits.hpp"
#include "vdc/support/parameters.hpp"

namespace vdc::compiler {

/// Adds an entry of a file. `path` is NAME if `node` is a mapping, and otherwise NAME.KEY.
void read_rule(std::vector<OperatorRule>& rules, const std::string& path, const YamlNode& node);

/// Assigns NAME.KEY, over whatever the rules say of the operators that NAME matches.
void set_rule(std::vector<OperatorRule>& rules, const std::string& path, const YamlNode& value);

YamlNode write_rules(const std::vector<OperatorRule>& rules);

std::vector<ParameterHelp> describe_operator_keys();

/// Whether `pattern` is `name`, or a shell pattern that matches it.
bool matches(const std::string& pattern, const std::string& name);

/// As a schedule file spells them.
std::string spell(Split split);
std::string spell(const SmRanges& ranges);

/// Calls `visit(name, member, range, help)` for each key, with a pointer to its member.
template <class Visitor>
void for_each_operator_key(const Visitor& visit) {
  using Choices = OperatorSchedule;
  constexpr double kMost = 1 << 24;
  visit("fuse", &Choices::fuse, Range{},
        "Whether its users compute its result, instead of loading it");
  visit("sms", &Choices::sms, Range{}, "The SMs that get its tasks, in turn");
  visit("split", &Choices::split, Range{}, "How it is cut into tasks");
  visit("parts", &Choices::parts, Range{2, kMaxParts},
        "Parts of a product's depth, or of the cache");
  visit("block", &Choices::block, Range{1, kMost}, "Columns of its result in one task");
  visit("tokens", &Choices::tokens, Range{1, kMaxMatmulTokens},
        "Rows of a product's result in one task");
  visit("order", &Choices::order, Range{-kMost, kMost},
        "Lower ones run first; equal ones take turns");
  visit("port", &Choices::port, Range{0, kMaxLoadPorts - 1},
        "The load port of its weights or cache, or else of its inputs");
  visit("tile_bytes", &Choices::tile_bytes, Range{1, 1 << 20},
        "The size that its weight tiles aim for");
  visit("wait", &Choices::wait, Range{}, "What its loads wait for");
}

}  // namespace vdc::compiler
