// The files that hold a model's weights, found without opening them.
#pragma once

#include <filesystem>

#include "vdc/support/input_files.hpp"

namespace vdc {

/// Those that an index of shards lists.
[[nodiscard]] Paths shard_files(const std::filesystem::path& index);

/// Of a folder, an index of shards, or one file. Of a damaged checkpoint, those that can be found.
[[nodiscard]] Paths weight_files(const std::filesystem::path& checkpoint);

}  // namespace vdc
