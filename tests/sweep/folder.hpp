// A scratch folder with a small workload, and sweeps of it.
#pragma once

#include "support/helpers.hpp"
#include "vdc/analysis/sweep.hpp"

namespace vdc::sweep {

constexpr const char* kWorkload = R"(
tensors: {x: {shape: [1, 256]}, a: {shape: [512, 256]}, b: {shape: [256, 512]}}
ops: [{out: h, op: linear, in: [x, a]}, {out: y, op: linear, in: [h, b]}]
outputs: [y]
)";

constexpr const char* kTwelvePoints = R"(
vary:
  machine.sms: [2, 4, 8]
  machine.hbm.bandwidth: [100GB/s, 200GB/s, 400GB/s, 800GB/s]
)";

inline void ignore(const std::string& /*note*/) {}

class Folder {
 public:
  Folder() { write_file(path("small.yaml"), kWorkload); }

  [[nodiscard]] std::filesystem::path path(const std::string& name) const {
    return scratch_.path() / name;
  }
  [[nodiscard]] std::string text(const std::string& name) const {
    return read_text_file(path(name)).text;
  }
  [[nodiscard]] Sweep plan(const std::string& rest) const {
    return read_sweep({path("s.yaml").string(), "workload: small.yaml\n" + rest});
  }
  Results sweep(const std::string& rest, const std::string& into = "out", int jobs = 2) const {
    return run(plan(rest), path(into), {.workers = {jobs}}, ignore);
  }

 private:
  testing::ScratchFolder scratch_;
};

inline double number(const Row& row, const std::string& name) {
  return row.numbers.at(metric_index(name));
}

}  // namespace vdc::sweep
