#include "operators/list.hpp"

namespace vdc::operators {

OperatorDefinition gelu() { return elementwise("gelu", {"x"}, "gelu(a)"); }

}  // namespace vdc::operators
