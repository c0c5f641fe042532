// What a sweep keeps in its folder's `state/`, so that it can be killed at any moment and resumed.
//
// Each writer appends rows to a journal of its own, a line each. A row counts once its line is
// whole, and rows are merged by their point's number, so none is lost and none doubled.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "vdc/analysis/descriptor.hpp"
#include "vdc/analysis/sweep.hpp"

namespace vdc::sweep {

/// The writing end of one journal. It is locked for as long as this lives.
class Journal {
 public:
  /// Throws InputError if another process holds it.
  explicit Journal(std::filesystem::path path);

  void append(const Row& row) const;

 private:
  void write(std::string_view bytes) const;

  std::filesystem::path path_;
  Descriptor file_;
};

class State {
 public:
  /// Makes `folder` this sweep's, or throws InputError if it is another's. `files` is the digest
  /// of those that the points read.
  State(const Sweep& sweep, const std::string& files, std::size_t points,
        const std::filesystem::path& folder);

  /// Whether some sweep has made the folder its own.
  [[nodiscard]] static bool is_claimed(const std::filesystem::path& folder);

  /// The hash of the build that did so, and that alone may add rows. Empty if it left none.
  [[nodiscard]] const std::string& build() const { return build_; }

  /// Absolute.
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// The sweep as shards read it.
  [[nodiscard]] std::filesystem::path sweep_file() const { return path_ / "sweep.yaml"; }
  void write_sweep_file(const Sweep& sweep) const;
  /// That of a shard, or else that of the process that writes the results.
  [[nodiscard]] Journal journal(std::optional<Shard> shard = {}) const;

  /// Reads what any journal has gained.
  void refresh();
  /// Points that crashed in an earlier run count as missing from now on.
  void forget_crashes();

  /// The shard's points that have no row.
  [[nodiscard]] std::vector<std::size_t> missing(Shard shard = {}) const;
  [[nodiscard]] const std::vector<std::optional<Row>>& rows() const { return rows_; }

 private:
  void read_journal(const std::filesystem::path& journal);

  std::filesystem::path path_;
  std::string build_;
  std::vector<std::optional<Row>> rows_;
  std::map<std::filesystem::path, std::streamoff> bytes_read_;
};

}  // namespace vdc::sweep
