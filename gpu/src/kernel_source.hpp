// The source of a program's kernel: two generated headers, and the embedded files that they need.
#pragma once

#include <map>
#include <string>

#include "routines.hpp"
#include "vdc/gpu/build.hpp"

namespace vdc::gpu {

/// Texts by the names under which they are included.
using SourceFiles = std::map<std::string, std::string>;

constexpr const char* kMainFile = "kernel/kernel.cuh";
constexpr const char* kKernelName = "run_program";

/// The files of gpu/src/kernel and the headers of isa/, as they were when vdc was built.
[[nodiscard]] const SourceFiles& embedded_files();

/// `kMainFile` and all that it includes, which is no routine that the program does not use.
[[nodiscard]] SourceFiles kernel_source(const Program& program, const Routines& routines,
                                        Build build, const SourceFiles& library = embedded_files());

}  // namespace vdc::gpu
