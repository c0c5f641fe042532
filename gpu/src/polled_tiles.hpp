// Which operands of a routine may be polled tiles that the compute warps have to fetch. The code
// for that is as large as a small routine, so only those get it.
#pragma once

#include <set>

#include "routines.hpp"

namespace vdc::gpu {

struct Fetches {
  bool first = false;    ///< A routine's first buffer, ...
  bool weights = false;  ///< ... a product's second, ...
  bool others = false;   ///< ... and any of the rest.
};

class PolledTiles {
 public:
  explicit PolledTiles(const Program& program);

  [[nodiscard]] Fetches fetches(Opcode opcode, const KnownOperands& operands) const;

 private:
  struct Tile {
    int port = 0;
    DType type = DType::bf16;
    int rows = 0;  ///< These two are 0 if only a run tells.
    int columns = 0;

    auto operator<=>(const Tile&) const = default;
  };

  /// An exact `buffer` also takes a `last` tile of so many columns, or with kNone of any.
  [[nodiscard]] bool may_reach(const KnownOperand& buffer, int last) const;

  std::set<Tile> tiles_;
};

}  // namespace vdc::gpu
