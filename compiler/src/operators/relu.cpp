#include "operators/list.hpp"

namespace vdc::operators {

OperatorDefinition relu() { return elementwise("relu", {"x"}, "relu(a)"); }

}  // namespace vdc::operators
