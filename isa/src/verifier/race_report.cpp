// Writes the reports of races and of unordered adding stores.
#include "verifier/race_report.hpp"

#include <fmt/format.h>

#include "places.hpp"
#include "vdc/isa/diagnosis.hpp"

namespace vdc::verifier {
namespace {

std::string span_text(std::string_view what, const Span& span) {
  if (span.end - span.begin == 1) return fmt::format("{} {}", what, span.begin);
  return fmt::format("{}s {} to {}", what, span.begin, span.end - 1);
}

std::string access_line(const Program& program, const Access& access) {
  return fmt::format("\n  {} by {}{}", access.kind == Access::Kind::read ? "read" : "write",
                     describe_place(program, access.sm, access.unit, access.pc),
                     access.widened
                         ? "\n    Its place is read from memory, so it counts as anywhere "
                           "in range. A role on the tensor that is read bounds that range."
                         : "");
}

std::string shared_line(const Program& program, const Conflict& conflict) {
  const Tensor& tensor = program.tensors[conflict.first.tensor];
  const Box box = conflict.first.box & conflict.second.box;
  std::int64_t bytes = element_bytes(tensor.shape.type);
  for (const Span& span : {box.planes, box.rows, box.columns}) bytes *= span.end - span.begin;
  return fmt::format(
      "\n  They share {} bytes of '{}', the first at offset {}: {}, {}, {}.", bytes, tensor.name,
      tensor.shape.offset(box.planes.begin, box.rows.begin, box.columns.begin),
      span_text("plane", box.planes), span_text("row", box.rows), span_text("column", box.columns));
}

/// The first counter that is signalled once the write is complete, or kNone.
int slot_after(const History& history, const Access& write) {
  const std::vector<StoreCommand>& commands = history.store_commands[write.sm];
  for (std::size_t serial = write.serial; serial < commands.size(); ++serial) {
    if (commands[serial].signalled != kNone) return commands[serial].signalled;
  }
  return kNone;
}

std::string remedy(const Program& program, const History& history, const Access& write,
                   const Access& other) {
  const int slot = slot_after(history, write);
  const std::string wait = slot == kNone
                               ? "signal a counter from the write, and wait for it"
                               : fmt::format("wait for counter {}, which follows the write,",
                                             counter_name(program, slot));
  if (other.by_store_port()) {
    return fmt::format(
        "\n  To put the first write first, {} in a load that the second one's result follows.",
        wait);
  }
  return fmt::format(
      "\n  To put the write first, {} in the read."
      "\n  To put the read first, signal from a store that follows its use, and wait for that in a "
      "load that the write's result follows.",
      wait);
}

}  // namespace

std::string describe_race(const Program& program, const History& history, const Conflict& race) {
  const bool read_first = race.first.kind == Access::Kind::read;
  const Access& write = read_first ? race.second : race.first;
  const Access& other = read_first ? race.first : race.second;
  return fmt::format("race: nothing orders {}{}{}{}{}",
                     other.kind == Access::Kind::read ? "a write and a read" : "two writes",
                     access_line(program, write), access_line(program, other),
                     shared_line(program, race), remedy(program, history, write, other));
}

std::string describe_additions(const Program& program, const Conflict& additions) {
  return fmt::format("nothing orders two adding stores, so timing can change the rounding{}{}{}",
                     access_line(program, additions.first), access_line(program, additions.second),
                     shared_line(program, additions));
}

}  // namespace vdc::verifier
