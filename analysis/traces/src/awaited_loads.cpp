// Matches a wait with a load: by the time of its arrival, or else by the port's rules.
#include "awaited_loads.hpp"

#include <algorithm>

#include "vdc/analysis/sites.hpp"

namespace vdc {
namespace {

std::vector<Unit> awaited_ports(const Program& program, const Site& site) {
  if (is_load_port(site.unit)) return {site.unit};
  std::vector<Unit> ports;
  if (const Instruction* instruction = instruction_at(program, site)) {
    for (const Operand& operand : instruction->operands) {
      if (operand.kind == Operand::Kind::load_port || operand.kind == Operand::Kind::kept) {
        ports.push_back(load_unit(operand.id));
      }
    }
  }
  return ports;
}

/// One load port's tiles that had been queued by a given time.
class QueuedTiles {
 public:
  QueuedTiles(const Program& program, const Recording& recording, const Site& port,
              Picoseconds time)
      : port_(&recording.of(port.sm, port.unit)),
        count_(port_->transfers.count_while([&](const Copy& load) { return load.begin < time; })) {
    const int index = static_cast<int>(port.unit) - static_cast<int>(Unit::first_load_port);
    cap_ = program.group_of(port.sm)->capacities.load_ports.at(index).in_flight_bytes;
  }

  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] Copy operator[](std::size_t tile) const { return port_->transfers[tile]; }

  /// No tile before this one can still be in a queue.
  [[nodiscard]] std::size_t horizon() const {
    return count_ - std::min<std::size_t>(count_, kMaxQueueDepth);
  }

  /// The first tile that may be under way when `tile` starts.
  [[nodiscard]] std::size_t oldest_flying_at(std::size_t tile) const {
    for (std::int64_t bytes = 0; tile > horizon(); --tile) {
      bytes += (*this)[tile - 1].bytes;
      if (bytes >= cap_) break;
    }
    return tile;
  }

  /// The first tile that was in the ring when the last one was queued.
  [[nodiscard]] std::size_t oldest_in_ring() const {
    const Track<Occupancy>& levels = port_->queues[static_cast<std::size_t>(Queue::buffers)];
    const Picoseconds time = (*this)[count_ - 1].begin;
    const std::size_t known =
        levels.count_while([&](const Occupancy& level) { return level.time <= time; });
    if (known == 0) return horizon();
    return count_ - std::clamp<std::size_t>(levels[known - 1].entries, 1, count_);
  }

  /// When the tile's wait for a counter ended, if it had one. The GPU queues a tile before that
  /// wait, and the simulator after it.
  [[nodiscard]] std::optional<Picoseconds> unblocked_at(std::size_t tile) const {
    const Copy load = (*this)[tile];
    const Track<Span>& spans = port_->spans;
    const bool last = tile + 1 == port_->transfers.size();
    const Picoseconds next =
        last ? std::numeric_limits<Picoseconds>::max() : (*this)[tile + 1].begin;
    for (std::size_t i =
             spans.count_while([&](const Span& span) { return span.end <= load.begin; });
         i < spans.size(); ++i) {
      const Span span = spans[i];
      if (span.site.pc != load.site.pc || span.begin >= next) break;
      if (!span.busy)
        return span.cause == Wait::dependency ? std::optional(span.end) : std::nullopt;
    }
    return std::nullopt;
  }

  /// With the time at which the copy really started.
  [[nodiscard]] Copy started(std::size_t tile) const {
    Copy load = (*this)[tile];
    load.begin = unblocked_at(tile).value_or(load.begin);
    return load;
  }

 private:
  const UnitRecording* port_;
  std::size_t count_;
  std::int64_t cap_ = 0;
};

/// Whether a tile that started before the wait could take until its end: the latency of an idle
/// memory system, and twice the time that the port's pending bytes take at the run's mean rate.
bool may_be_under_way(const Program& program, const RunEnd& end, const QueuedTiles& tiles,
                      std::size_t tile, const Span& wait) {
  constexpr double kIdleLatency = 1e6;
  const Picoseconds start = tiles.started(tile).begin;
  if (start >= wait.begin || program.demand.read_bytes == 0) return true;
  double pending = 0;
  for (; tile < tiles.count(); ++tile) pending += static_cast<double>(tiles[tile].bytes);
  const double sm_bytes = static_cast<double>(program.demand.read_bytes) * end.steps / program.sms;
  return static_cast<double>(wait.end - start) <=
         kIdleLatency + 2 * pending / sm_bytes * static_cast<double>(end.time);
}

/// The oldest tile of the port's latest command for the waiting operator that may not have landed.
std::optional<Copy> oldest_pending(const Program& program, const RunEnd& run,
                                   const QueuedTiles& tiles, const Span& wait) {
  const std::size_t oldest =
      std::max(tiles.oldest_flying_at(tiles.count() - 1), tiles.oldest_in_ring());
  const auto serves = [&](std::size_t tile) {
    const Site site = tiles[tile].site;
    return site.step == wait.site.step &&
           operator_at(program, site) == operator_at(program, wait.site) &&
           tiles.started(tile).begin <= wait.end;
  };
  std::size_t end = tiles.count();
  while (end > oldest && !serves(end - 1)) --end;
  if (end == oldest) return std::nullopt;
  std::size_t tile = end - 1;
  while (tile > oldest && tiles[tile - 1].site.pc == tiles[tile].site.pc &&
         !tiles.unblocked_at(tile)) {
    --tile;
  }
  while (tile < end && !may_be_under_way(program, run, tiles, tile, wait)) ++tile;
  if (tile == end) return std::nullopt;
  return tiles.started(tile);
}

/// The tile whose landing lets the port's next one start.
std::optional<Copy> holder_of_credit(const QueuedTiles& tiles) {
  const std::size_t oldest = tiles.oldest_flying_at(tiles.count());
  if (oldest == tiles.horizon()) return std::nullopt;
  return tiles.started(oldest - 1);
}

}  // namespace

std::optional<Copy> find_awaited_load(const Program& program, const Recording& recording,
                                      const Span& wait) {
  std::optional<Copy> inside;
  for (const Unit port : awaited_ports(program, wait.site)) {
    const QueuedTiles tiles(program, recording, {wait.site.sm, port}, wait.end);
    for (std::size_t tile = tiles.count(); tile > tiles.horizon(); --tile) {
      const Copy load = tiles[tile - 1];
      if (load.end == wait.end) return load;
      if (load.begin < wait.begin || load.end > wait.end || (inside && load.end <= inside->end))
        continue;
      if (operator_at(program, load.site) == operator_at(program, wait.site)) inside = load;
    }
  }
  return inside;
}

std::optional<Copy> infer_awaited_load(const Program& program, const Recording& recording,
                                       const Span& wait) {
  std::optional<Copy> latest;
  for (const Unit port : awaited_ports(program, wait.site)) {
    const QueuedTiles tiles(program, recording, {wait.site.sm, port}, wait.end);
    if (tiles.count() == 0) continue;
    const std::optional<Copy> load = port == wait.site.unit
                                         ? holder_of_credit(tiles)
                                         : oldest_pending(program, recording.end, tiles, wait);
    if (load && load->begin <= wait.end && (!latest || load->begin > latest->begin)) latest = load;
  }
  if (latest) latest->end = wait.end;
  return latest;
}

}  // namespace vdc
