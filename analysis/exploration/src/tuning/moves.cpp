// Lists moves as settings, so that the compiler alone decides what is possible.
#include "tuning/moves.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "vdc/isa/geometry.hpp"

namespace vdc::tuning {
namespace {

struct Knob {
  const char* key;
  Names values;
};

/// First fit is left out, since no GPU can run it.
const std::vector<Knob>& program_knobs() {
  static const std::vector<Knob> knobs = {
      {"in_flight", {"8KiB", "16KiB", "24KiB", "32KiB", "40KiB", "48KiB", "64KiB", "96KiB"}},
      {"l2_lookahead",
       {"auto", "0", "32KiB", "64KiB", "96KiB", "128KiB", "192KiB", "224KiB", "256KiB"}},
      {"tile_bytes",
       {"8KiB", "12KiB", "16KiB", "20KiB", "24KiB", "32KiB", "40KiB", "48KiB", "64KiB"}},
      {"block_bytes", {"4KiB", "8KiB", "16KiB", "32KiB", "64KiB"}},
      {"queue_depth", {"4", "8", "12", "24"}},
      {"command_depth", {"4", "8", "16", "32"}},
      {"load_ports", {"1", "2", "3", "4"}},
      {"attention_slices", {"1", "2", "4", "6", "8", "12", "16", "24", "32"}},
      {"multicast", {"1", "2"}},
      {"allocation", {"rings", "pool"}},
      {"prefetch", {"true"}},
  };
  return knobs;
}

std::string sm_range(int first, int count) {
  return fmt::format("{}-{}", first, first + count - 1);
}

/// Collects moves, and drops those that touch a key which the user has set.
class Moves {
 public:
  explicit Moves(const Problem& problem) : problem_(&problem) {}

  /// Keys are relative to `prefix`.
  void add(const std::string& prefix, const Changes& changes) {
    Move move;
    for (const auto& [key, value] : changes) {
      if (!problem_->may_change(prefix + key)) return;
      move[prefix + key] = value;
    }
    all.push_back(std::move(move));
  }

  void add_each(const std::string& prefix, const std::string& key, const Names& values) {
    for (const std::string& value : values) add(prefix, {{key, value}});
  }

  std::vector<Move> all;

 private:
  const Problem* problem_;
};

/// Near the present size, and those that give each SM one, two or three tasks.
Names block_sizes(int block, int columns, int sms) {
  std::vector<int> sizes{block / 2, block - kGroupColumns, block + kGroupColumns, 2 * block};
  for (const int tasks : {1, 2, 3}) sizes.push_back((columns - 1) / (sms * tasks) + 1);
  Names texts;
  for (const int size : sizes) {
    const int whole = group_count(size) * kGroupColumns;
    const std::string text = std::to_string(whole);
    if (size > 0 && whole != block && std::ranges::count(texts, text) == 0) texts.push_back(text);
  }
  return texts;
}

/// A power of two divides most sizes evenly, and leaves the other SMs spare for small operators.
void add_placements(Moves& moves, const std::string& prefix, int sms, bool small) {
  const int even = static_cast<int>(std::bit_floor(static_cast<unsigned>(sms)));
  moves.add(prefix, {{"sms", "all"}});
  if (even == sms) return;
  moves.add(prefix, {{"sms", sm_range(0, even)}});
  moves.add(prefix, {{"sms", sm_range(sms - even, even)}});
  if (small) moves.add(prefix, {{"sms", sm_range(even, sms - even)}});
}

void add_product_moves(Moves& moves, const std::string& prefix, const OperatorSchedule& chosen) {
  moves.add_each(prefix, "tile_bytes", {"12KiB", "16KiB", "32KiB", "48KiB"});
  if (chosen.split == Split::k) moves.add(prefix, {{"split", "rows"}, {"parts", "auto"}});
  // A split changes which block suits, and pays most where its tiles are taken as they come.
  for (const char* parts : {"2", "4"}) {
    for (const char* wait : {"auto", "tile"}) {
      moves.add(prefix, {{"split", "k"}, {"parts", parts}, {"block", "auto"}, {"wait", wait}});
    }
  }
}

/// For a wide product: sizes that cut its rows evenly. Another one changes which block suits.
void add_token_moves(Moves& moves, const std::string& prefix, int rows) {
  int previous = 0;
  for (const int most : {64, 96, 128, 192, kMaxMatmulTokens}) {
    const int tokens = std::min(rows, round_up(ceil_div(rows, ceil_div(rows, most)), 8));
    if (std::exchange(previous, tokens) == tokens) continue;
    moves.add(prefix, {{"tokens", std::to_string(tokens)}, {"block", "auto"}});
  }
}

void add_operator_moves(Moves& moves, const Problem& problem, std::size_t index,
                        const std::vector<OperatorRule>& rules) {
  const Node& node = problem.graph().nodes[index];
  const OperatorSchedule& chosen = rules[index].choices;
  const std::string prefix = "schedule.ops." + rules[index].pattern + '.';
  const int sms = problem.machine().limits.sms;
  const bool streams = node.op == Operator::linear || node.op == Operator::attention;

  const bool fused = chosen.fuse.value_or(false);
  moves.add(prefix, {{"fuse", fused ? "false" : "true"}});
  moves.add_each(prefix, "wait", {"tensor", "tile", "merged"});
  if (streams) moves.add_each(prefix, "port", {"0", "1"});
  if (node.op == Operator::linear) {
    add_product_moves(moves, prefix, chosen);
    const int rows = problem.graph().values[node.out].rows;
    if (rows > kMostNarrowTokens) add_token_moves(moves, prefix, rows);
  }
  if (fused) return;

  add_placements(moves, prefix, sms, node.op != Operator::linear);
  if (chosen.block) {
    const int columns = problem.graph().values[node.out].columns;
    moves.add_each(prefix, "block", block_sizes(*chosen.block, columns, sms));
  }
  if (chosen.order) {
    moves.add_each(prefix, "order",
                   {std::to_string(*chosen.order - 1), std::to_string(*chosen.order + 1)});
  }
}

}  // namespace

std::vector<Move> moves_from(const Problem& problem, const Candidate& from) {
  Moves moves(problem);
  for (const auto& change : from.changes) moves.add("", {{change.first, ""}});
  for (const Knob& knob : program_knobs()) moves.add_each("schedule.", knob.key, knob.values);
  moves.add("schedule.", {{"store_ports", "2"}});
  moves.add_each("schedule.ops.*.", "wait", {"tensor", "tile"});
  const Schedule chosen = problem.job(from).compiled.schedule;
  for (std::size_t index = 0; index < chosen.ops.size(); ++index) {
    add_operator_moves(moves, problem, index, chosen.ops);
  }
  return std::move(moves.all);
}

std::vector<Move> handicaps(const Problem& problem) {
  Moves moves(problem);
  moves.add("schedule.", {{"prefetch", "false"}});
  moves.add_each("schedule.", "queue_depth", {"1", "2"});
  moves.add_each("schedule.", "command_depth", {"1", "2"});
  moves.add_each("schedule.", "tile_bytes", {"2KiB", "4KiB", "6KiB"});
  moves.add("schedule.", {{"in_flight", "8KiB"}, {"l2_lookahead", "0"}, {"tile_bytes", "8KiB"}});
  moves.add("schedule.ops.*.", {{"fuse", "false"}});
  const int sms = problem.machine().limits.sms;
  for (const int share : {2, 3, 4, 6}) {
    moves.add("schedule.ops.*.", {{"sms", sm_range(0, std::max(sms / share, 1))}});
  }
  return std::move(moves.all);
}

Candidate moved(Candidate candidate, const Move& move) {
  for (const auto& [key, value] : move) {
    // The default leaves every key to the compiler as it is.
    if (value.empty() || (value == "auto" && !candidate.from_given)) {
      candidate.changes.erase(key);
    } else {
      candidate.changes[key] = value;
    }
  }
  return candidate;
}

}  // namespace vdc::tuning
