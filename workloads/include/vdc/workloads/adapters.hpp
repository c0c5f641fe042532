// LoRA adapters, from the folders that PEFT saves.
#pragma once

#include <vector>

#include "vdc/compiler/compile.hpp"
#include "vdc/workloads/model.hpp"
#include "vdc/workloads/upload.hpp"

namespace vdc {

/// Sets the count, the rank and the targets of a model's adapters from their folders, if it names
/// any. Throws InputError for one that is damaged, is another model's, or is not plain LoRA.
void describe_adapters(Model& model);

/// The weights of a compiled `model_graph` whose adapters these folders describe. Each adapter's
/// scale goes into its B, and where it lacks a target, a layer or a rank, its weights are zero.
/// Throws InputError for a weight that is not finite in BF16.
[[nodiscard]] std::vector<Upload> adapter_uploads(const Names& folders, const Graph& graph,
                                                  const Compiled& compiled);

}  // namespace vdc
