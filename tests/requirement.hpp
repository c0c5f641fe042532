// What a test program needs of the machine. Without it, ctest shows the whole program as skipped.
#pragma once

namespace vdc::test {

/// Define one at namespace scope, in any file of the program:
///
///     const test::Requirement gpu("a GPU", [] { return gpu::find_device().has_value(); });
///
/// `is_met` is called from `main`, when CUDA has registered its kernels.
struct Requirement {
  Requirement(const char* what, bool (*is_met)());
};

}  // namespace vdc::test
