// The entry point of every test program.
#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdio>
#include <utility>
#include <vector>

#include "requirement.hpp"

namespace {

constexpr int kSkipped = 77;  // SKIP_RETURN_CODE in cmake/Targets.cmake

auto& requirements() {
  static std::vector<std::pair<const char*, bool (*)()>> all;
  return all;
}

}  // namespace

vdc::test::Requirement::Requirement(const char* what, bool (*is_met)()) {
  requirements().emplace_back(what, is_met);
}

int main(int argc, char** argv) {
  for (const auto& [what, is_met] : requirements()) {
    if (!is_met()) {
      std::printf("Skipped: these tests need %s.\n", what);
      return kSkipped;
    }
  }
  return doctest::Context(argc, argv).run();
}
