#include "operators/list.hpp"

namespace vdc::operators {

OperatorDefinition silu_mul() { return elementwise("silu_mul", {"gate", "up"}, "silu(a) * b"); }

}  // namespace vdc::operators
