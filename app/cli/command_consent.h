#pragma once

#include "core/experiment/external/command.h"

#include <stop_token>

namespace facefactor::cli {

/// Authorizes `commands` to run, and installs handlers for SIGINT, SIGTERM and SIGHUP that request cancellation, which
/// terminates the child processes and removes their files.
void authorizeCommands(const std::vector<ExternalCommand>& commands);

/// The stop token of all commands; those signal handlers trigger it.
std::stop_token getInterruptToken();

} // namespace facefactor::cli
