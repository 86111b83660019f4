#pragma once

#include "core/experiment/external/command.h"

namespace facefactor {

/// A CommandRunner: writes `input` to a temporary MATLAB file, runs `command` on it without a shell, and reads the
/// output file. Cancellation kills the command's process group. On failure, the Error quotes the command's output.
NamedMatrices runExternalCommand(const ExternalCommand& command, const CommandInput& input);

} // namespace facefactor
