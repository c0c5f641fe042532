#include "operators/list.hpp"

namespace vdc::operators {

OperatorDefinition mul() { return elementwise("mul", {"a", "b"}, "a * b"); }

}  // namespace vdc::operators
