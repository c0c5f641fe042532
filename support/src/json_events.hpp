// JSON as the events of a YAML parser, so that one reader builds the tree for both.
#pragma once

#include <yaml-cpp/eventhandler.h>

#include <string>

namespace vdc {

[[nodiscard]] bool is_json(const std::string& text);

/// The text must be JSON.
void read_json(const std::string& text, YAML::EventHandler& handler);

}  // namespace vdc
