// How to compute a graph: the choices that apply to the whole program.
#pragma once

#include <cstdint>

namespace vdc {

struct Schedule {
  std::int64_t in_flight = std::int64_t{40} * 1024;      ///< Bytes under way on each load port.
  std::int64_t l2_lookahead = std::int64_t{176} * 1024;  ///< Bytes prefetched ahead of a ring.
  std::int64_t tile_bytes = 0;  ///< The size that weight tiles aim for; 0 to choose.
  int queue_depth = 12;         ///< Buffers between each port and the compute core: 1 to 256.
  int command_depth = 8;        ///< Commands between the control unit and each port: 1 to 256.
  int load_ports = 0;           ///< 1 to kMaxLoadPorts; 0 for as many as there is room for.
  int store_ports = 1;          ///< 1 to kMaxStorePorts.
  int attention_slices = 0;     ///< Parts into which a sequence's cache is cut: to 64; 0 to choose.
  bool prefetch = true;  ///< If false, no load starts before the previous operator has finished.
};

}  // namespace vdc
