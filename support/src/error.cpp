// Exit codes of the error types.
#include "vdc/support/error.hpp"

namespace vdc {

int ProgramError::exit_code() const { return 1; }
int InputError::exit_code() const { return 2; }
int DeviceError::exit_code() const { return 3; }

}  // namespace vdc
