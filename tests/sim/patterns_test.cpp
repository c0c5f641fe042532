// Each shipped example of a dependency pattern shows that pattern in the simulator's events.
#include <doctest/doctest.h>

#include <map>

#include "programs.hpp"
#include "vdc/workloads/workload.hpp"

namespace vdc::test {
namespace {

/// The copies of each of an SM's memory instructions, and when its control unit last worked.
class Timeline : public Listener {
 public:
  Timeline(const std::string& text, int sm) : sm_(sm) {
    (void)sim::simulate(program_of(text), sim::load_machine(), {.listeners = {this}});
  }

  void on_copy(const Copy& copy) override {
    if (copy.site.sm == sm_) copies_[copy.site.pc].push_back(copy);
  }
  void on_span(const Span& span) override {
    if (span.site.sm == sm_ && span.site.unit == Unit::control && span.busy) issued_ = span.end;
  }

  [[nodiscard]] const std::vector<Copy>& copies(int pc) const { return copies_.at(pc); }
  [[nodiscard]] Picoseconds all_issued() const { return issued_; }

 private:
  int sm_;
  std::map<int, std::vector<Copy>> copies_;
  Picoseconds issued_ = 0;
};

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

TEST_CASE("a read overtakes an earlier one on another port, and not on its own") {
  const std::string text = find_workload("overtaking-reads").text;
  const Timeline two_ports(text, 1);
  CHECK(two_ports.copies(1).back().end < two_ports.copies(0).front().begin);

  const Timeline one_port(replaced(replaced(text, "load p1", "load p0"), "p0, p1", "p0, p0"), 1);
  CHECK(one_port.copies(1).front().begin > one_port.copies(0).front().begin);
}

TEST_CASE("a read is over before an earlier write has started") {
  const Timeline timeline(find_workload("overlapped-write").text, 0);
  const Copy write = timeline.copies(2).front();
  const Copy read = timeline.copies(3).back();
  CHECK(write.kind == Copy::Kind::store);
  CHECK(read.kind == Copy::Kind::load);
  CHECK(read.end < write.begin);
}

TEST_CASE("the control unit leaves its loop before the third of six passes has its data") {
  constexpr std::size_t kTilesInPass = 4;
  const Timeline timeline(find_workload("control-ahead").text, 0);
  const std::vector<Copy>& weights = timeline.copies(3);
  REQUIRE(weights.size() == 6 * kTilesInPass);
  CHECK(timeline.all_issued() > 0);
  CHECK(timeline.all_issued() < weights[3 * kTilesInPass - 1].end);
}

}  // namespace
}  // namespace vdc::test
