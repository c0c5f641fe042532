// The compiler's passes, in order.
#include "vdc/compiler/compile.hpp"
