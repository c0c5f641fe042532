// Graph files: tensors, operators and outputs in YAML.
#pragma once

#include "vdc/compiler/graph_builder.hpp"
#include "vdc/support/yaml.hpp"

namespace vdc {

/// Gives `builder` the document's `tensors`, `ops` and `outputs`.
void read_graph(const YamlNode& document, GraphBuilder& builder);

}  // namespace vdc
