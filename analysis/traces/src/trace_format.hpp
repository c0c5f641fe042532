// What the writer and the reader of a trace's file agree on. docs/formats.md describes it.
#pragma once

namespace vdc {

constexpr int kTraceFormat = 3;
constexpr int kOldestTraceFormat = 2;  ///< That is read.

}  // namespace vdc
