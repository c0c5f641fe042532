// The verifier against brute force: small programs whose addresses come from their inputs, worked
// out here for every input and step, without the library's stepper or its idea of a role.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <set>

#include "effort.hpp"
#include "random_cases.hpp"
#include "vdc/isa/assembly.hpp"
#include "vdc/isa/reference.hpp"
#include "vdc/isa/tensor_io.hpp"
#include "vdc/isa/verify.hpp"
#include "vdc/support/error.hpp"

namespace vdc::test {
namespace {

constexpr int kRows = 8;  // of `h`, in pages of two
constexpr std::string_view kDeclarations = R"(.program p, steps=2
.tensor ids, i32[2, 1], role=index(4)
.tensor n, i32[2, 1], role=lengths(4, 1)
.tensor pt, i32[2, 2], fill=[0, 0, 1, 0], role=pages
.tensor x, f32[1, 8]
.tensor h, f32[8, 8], panel_rows=2
)";

struct Inputs {
  int step = 0;
  std::array<int, 2> ids{};
  std::array<int, 2> positions{};  ///< As the step starts.
  std::array<int, 4> pages{};
};

std::vector<Inputs> admitted_inputs() {
  std::vector<Inputs> all;
  for (int code = 0; code < 2 << 16; ++code) {
    const auto digit = [&](int place) { return (code >> (2 * place)) % 4; };
    const Inputs inputs{digit(8),
                        {digit(0), digit(1)},
                        {digit(2), digit(3)},
                        {digit(4), digit(5), digit(6), digit(7)}};
    std::multiset<int> used{inputs.pages[0], inputs.pages[2]};
    if (inputs.positions[0] >= 2) used.insert(inputs.pages[1]);
    if (inputs.positions[1] >= 2) used.insert(inputs.pages[3]);
    if (std::ranges::adjacent_find(used) == used.end()) all.push_back(inputs);
  }
  return all;
}

/// An SM that works out one row of `h`, and reads or writes it. Nothing orders two of them.
class Accessor {
 public:
  explicit Accessor(Dice& dice)
      : first_(dice.below(kSources.size())),
        second_(dice.below(kSources.size())),
        operation_(dice.among({"iadd", "iadd", "isub", "imul", "imin", "imax", "idiv", "set"})),
        skips_(dice.one_in(4)),
        table_row_(dice.one_in(3) ? dice.below(2) : kNone),
        offset_(table_row_ == kNone ? dice.below(kRows - 1) : 0),
        writes_(dice.one_in(2)) {}

  [[nodiscard]] bool paged() const { return table_row_ != kNone; }
  [[nodiscard]] bool writes() const { return writes_; }

  [[nodiscard]] std::string text() const {
    const auto source = [](int which, std::string_view to) {
      return fmt::format(fmt::runtime(kSources.at(which)), to);
    };
    const std::string place =
        fmt::format("h, r0+{}, 1, 0, 8{}", offset_,
                    table_row_ == kNone ? "" : fmt::format(", pages=pt[{}]", table_row_));
    return fmt::format(".memory\n{}\n{}\n{}\n{} r0, {}\nskip: {}\n.compute\nadd {}.f32, p0\n",
                       source(first_, "r0"), source(second_, "r1"),
                       skips_ ? "branch r0, r1, skip" : "", operation_,
                       operation_ == "set" ? "r1" : "r0, r1",
                       writes_ ? "load p0, x, 0, 1, 0, 8\nstore s0, " + place : "load p0, " + place,
                       writes_ ? "s0" : "l0");
  }

  /// None if it faults.
  [[nodiscard]] std::optional<int> row(const Inputs& in) const {
    const std::array values{in.ids[0], in.ids[1], in.positions[0], in.positions[1], in.step, 1};
    const int a = values.at(first_);
    const int b = values.at(second_);
    const std::optional<int> result = skips_ && a < b ? a : apply(a, b);
    if (!result) return std::nullopt;
    const int row = *result + offset_;
    if (row < 0 || row >= (table_row_ == kNone ? kRows : 4)) return std::nullopt;
    return table_row_ == kNone ? row : 2 * in.pages.at(2 * table_row_ + row / 2) + row % 2;
  }

 private:
  static constexpr std::array<std::string_view, 6> kSources{
      "read {0}, ids, 0, 0",
      "read {0}, ids, 1, 0",
      "read {0}, n, 0, 0\niadd {0}, {0}, step",
      "read {0}, n, 1, 0\niadd {0}, {0}, step",
      "set {0}, step",
      "set {0}, 1"};

  [[nodiscard]] std::optional<int> apply(int a, int b) const {
    if (operation_ == "iadd") return a + b;
    if (operation_ == "isub") return a - b;
    if (operation_ == "imul") return a * b;
    if (operation_ == "imin") return std::min(a, b);
    if (operation_ == "imax") return std::max(a, b);
    if (operation_ == "set") return b;
    return b > 0 ? std::optional(a / b) : std::nullopt;
  }

  int first_;
  int second_;
  std::string_view operation_;
  bool skips_;
  int table_row_;
  int offset_;
  bool writes_;
};

/// Most would fault, which leaves few to race. So all but one in eight are drawn until they do not.
Accessor draw_accessor(Dice& dice, const std::vector<Inputs>& all) {
  const bool any = dice.one_in(8);
  for (;;) {
    const Accessor drawn(dice);
    const auto fits = [&](const Inputs& in) { return drawn.row(in).has_value(); };
    if (any || std::ranges::all_of(all, fits)) return drawn;
  }
}

enum class Outcome : std::uint8_t { fine, fault, race };

struct Pair {
  Accessor one;
  Accessor other;

  [[nodiscard]] std::string text() const {
    return fmt::format("{}.sm 0\n{}set r2, step\n.sm 1\n{}", kDeclarations, one.text(),
                       other.text());
  }

  [[nodiscard]] Outcome at(const Inputs& inputs) const {
    const std::optional<int> row = one.row(inputs);
    const std::optional<int> other_row = other.row(inputs);
    if (!row || !other_row) return Outcome::fault;
    return row == other_row && (one.writes() || other.writes()) ? Outcome::race : Outcome::fine;
  }
};

TEST_CASE(
    "a program is proved only if no input and step goes wrong, and refused only if one does") {
  const std::vector<Inputs> all = admitted_inputs();
  Dice dice(0);
  const int programs = scaled(300);
  int proved = 0;
  int refused = 0;
  for (int index = 0; index < programs; ++index) {
    const Pair pair{draw_accessor(dice, all), draw_accessor(dice, all)};
    INFO(pair.text());
    const bool safe =
        std::ranges::all_of(all, [&](const Inputs& in) { return pair.at(in) == Outcome::fine; });
    try {
      const Verification result = verify(assemble(pair.text(), "pair.vdc"));
      proved += result.proved() ? 1 : 0;
      // No role covers the entries that a sequence does not need yet.
      CHECK((result.proved() ? safe : pair.one.paged() || pair.other.paged()));
    } catch (const ProgramError& error) {
      ++refused;
      INFO(error.what());
      CHECK_FALSE(safe);
    }
  }
  MESSAGE(fmt::format("{} programs: {} proved, {} refused", programs, proved, refused));
  CHECK(proved > programs / 10);
  CHECK(refused > programs / 10);
}

TEST_CASE("a launch is refused exactly if its own inputs race") {
  const std::vector<Inputs> all = admitted_inputs();
  Dice dice(1);
  int races = 0;
  for (int index = 0; index < scaled(2000); ++index) {
    const Pair pair{Accessor(dice), Accessor(dice)};
    const Inputs in = dice.among(all);
    INFO(pair.text());
    const auto executor = make_reference_executor(assemble(pair.text(), "pair.vdc"), 0);
    write_integers(*executor, 0, {.rows = 2}, in.ids);
    write_integers(*executor, 1, {.rows = 2},
                   std::array{in.positions[0] - in.step, in.positions[1] - in.step});
    write_integers(*executor, 2, {.rows = 2}, in.pages);
    if (pair.at(in) == Outcome::race) {
      ++races;
      CHECK_THROWS_AS(verify_launch(*executor, in.step, 1), ProgramError);
    } else {
      CHECK_NOTHROW(verify_launch(*executor, in.step, 1));
    }
  }
  CHECK(races > 0);
}

}  // namespace
}  // namespace vdc::test
