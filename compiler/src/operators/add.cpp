#include "operators/list.hpp"

namespace vdc::operators {

OperatorDefinition add() { return elementwise("add", {"a", "b"}, "a + b"); }

}  // namespace vdc::operators
