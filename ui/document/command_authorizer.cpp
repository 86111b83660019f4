#include "ui/document/command_authorizer.h"

#include "core/io/commands/command_runner.h"

#include <algorithm>

namespace facefactor {

bool CommandAuthorizer::authorize(std::vector<ExternalCommand> commands) {
    // An empty command is rejected later, with a more specific message.
    std::erase_if(commands,
                  [](const ExternalCommand& command) { return command.line.empty() || isCommandAllowed(command); });
    if (!commands.empty())
        emit authorizationRequested(commands);
    return std::ranges::all_of(commands, isCommandAllowed);
}

bool CommandAuthorizer::authorize(const PipelineConfig& pipeline) {
    const auto command = getExternalCommand(pipeline);
    return !command || authorize(std::vector{*command});
}

void CommandAuthorizer::allow(const ExternalCommand& command) {
    allowCommand(command, runExternalCommand);
}

} // namespace facefactor
