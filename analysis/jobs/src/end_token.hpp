// The token with which a model's tokenizer ends a sequence.
#pragma once

#include <filesystem>
#include <optional>

#include "vdc/analysis/job.hpp"

namespace vdc {

/// The id of the `eos_token` that the folder's tokenizer names. A chat model often ends its turn
/// with this one, while its config.json still has the base model's. Throws InputError.
[[nodiscard]] std::optional<int> read_end_token(const std::filesystem::path& folder,
                                                const Notify& notify);

}  // namespace vdc
