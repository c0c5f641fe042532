// Collects the tensors and operators of a graph. builder/assembly.cpp puts them together.
#include "vdc/compiler/graph_builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "builder/stages.hpp"
#include "vdc/support/error.hpp"

namespace vdc {

void builder::fail(const std::string& where, std::string_view message) {
  throw InputError(fmt::format("{}{}{}", where, where.empty() ? "" : ": ", message));
}

void builder::fail(const NodeSpec& node, std::string_view message) {
  fail(node.where, fmt::format("{} {}: {}", definition_of(node.op).name, quote(node.out), message));
}

const Names& type_names() {
  static const Names names(kTypeNames.begin(), kTypeNames.end());
  return names;
}

RotaryFill rotary_angles(int head_dim, double theta) {
  RotaryFill angles;
  for (int element = 0; element < head_dim; element += 2) {
    const float exponent = static_cast<float>(element) / static_cast<float>(head_dim);
    angles.frequencies.push_back(1 / static_cast<float>(std::pow(theta, double{exponent})));
  }
  return angles;
}

GraphBuilder::GraphBuilder(std::string name, Batch batch)
    : name_(std::move(name)), batch_(std::move(batch)) {
  if (batch_.contexts.empty() || batch_.contexts.size() > kMaxSequences) {
    builder::fail(name_, fmt::format("expected 1 to {} sequences, found {}", kMaxSequences,
                                     batch_.contexts.size()));
  }
  if (batch_.steps < 1 || batch_.steps > kMaxPositions) {
    builder::fail(name_,
                  fmt::format("expected 1 to {} steps, found {}", kMaxPositions, batch_.steps));
  }
}

void GraphBuilder::define(const std::string& name, const std::string& where, bool is_node,
                          std::size_t index) {
  if (name.empty()) builder::fail(where, "a name cannot be empty");
  if (!definitions_.emplace(name, Definition{is_node, static_cast<int>(index), part_}).second) {
    builder::fail(where,
                  fmt::format("{} is defined twice; each tensor and each result needs a name "
                              "of its own",
                              quote(name)));
  }
}

std::string GraphBuilder::input(InputSpec input) {
  const auto in_range = [](int size) { return size >= 1 && size <= kMaxValueSide; };
  if (input.shape.empty() || input.shape.size() > 3 ||
      !std::ranges::all_of(input.shape, in_range)) {
    builder::fail(input.where,
                  fmt::format("{}: expected a shape of one to three sizes, each 1 to {}",
                              quote(input.name), kMaxValueSide));
  }
  define(input.name, input.where, false, inputs_.size());
  return inputs_.emplace_back(std::move(input)).name;
}

std::string GraphBuilder::node(NodeSpec node) {
  if (nodes_.size() == kMaxNodes) {
    builder::fail(node, fmt::format("over the limit of {} operators", kMaxNodes));
  }
  builder::check_operand_count(node);
  define(node.out, node.where, true, nodes_.size());
  return nodes_.emplace_back(std::move(node)).out;
}

void GraphBuilder::begin_repeat(int count, std::string initial, std::string where) {
  if (where.empty()) where = name_;
  if (part_.repeated()) builder::fail(where, "a repeat cannot stand inside another");
  if (count < 1 || count > kMaxRepeats) {
    builder::fail(where, fmt::format("expected 1 to {} passes, found {}", kMaxRepeats, count));
  }
  ++part_.index;
  repeats_.push_back(
      {std::min(count, batch_.most_passes), std::move(initial), {}, std::move(where)});
}

void GraphBuilder::end_repeat(std::string result) {
  if (!part_.repeated()) builder::fail(name_, "there is no repeat to end");
  const auto found = definitions_.find(result);
  if (found == definitions_.end() || !found->second.is_node || found->second.part != part_) {
    builder::fail(repeats_.back().where,
                  fmt::format("expected {} to be a result inside the repeat", quote(result)));
  }
  ++part_.index;
  repeats_.back().result = std::move(result);
}

void GraphBuilder::feedback(std::string from, std::string to) {
  feedback_from_ = std::move(from);
  feedback_to_ = std::move(to);
}

void GraphBuilder::output(std::string name, std::string where) {
  if (std::ranges::count(outputs_, name, &Reference::name) > 0) {
    builder::fail(where, fmt::format("the output {} is repeated", quote(name)));
  }
  outputs_.push_back({std::move(name), std::move(where)});
}

}  // namespace vdc
