// Built kernels on disk. Any number of processes may use one folder at once, and none depends on
// it: an entry that is missing, damaged or cannot be written is simply built again.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "vdc/gpu/kernel.hpp"

namespace vdc::gpu {

class KernelCache {
 public:
  static constexpr std::uintmax_t kMostBytes = std::uintmax_t{256} << 20U;

  /// vdc/kernels in the user's cache folder, or empty if the environment names none.
  [[nodiscard]] static std::filesystem::path usual_folder();

  /// Makes the folder if need be. One that others can write is not used, since its code would run.
  explicit KernelCache(std::filesystem::path folder, std::uintmax_t most_bytes = kMostBytes);

  [[nodiscard]] std::optional<Kernel> find(const std::string& key) const;
  /// Then removes the entries that have gone unused for longest, while there are too many bytes.
  void keep(const std::string& key, const Kernel& kernel) const;

 private:
  void prune() const;

  std::filesystem::path folder_;  ///< Empty if it is not used.
  std::uintmax_t most_bytes_;
};

}  // namespace vdc::gpu
