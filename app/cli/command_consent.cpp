#include "app/cli/command_consent.h"

#include "core/io/commands/command_runner.h"

#include <csignal>

namespace facefactor::cli {
namespace {

std::stop_source& getInterruptSource() {
    static std::stop_source source;
    return source;
}

} // namespace

void authorizeCommands(const std::vector<ExternalCommand>& commands) {
    struct sigaction action{};
    action.sa_handler = [](int) { getInterruptSource().request_stop(); };
    action.sa_flags = SA_RESTART;
    for (const ExternalCommand& command : commands) {
        allowCommand(command, runExternalCommand);
        for (const int signal : {SIGINT, SIGTERM})
            sigaction(signal, &action, nullptr);
        // Under nohup, SIGHUP must stay ignored.
        if (struct sigaction current{}; sigaction(SIGHUP, nullptr, &current) == 0 && current.sa_handler != SIG_IGN)
            sigaction(SIGHUP, &action, nullptr);
    }
}

std::stop_token getInterruptToken() {
    return getInterruptSource().get_token();
}

} // namespace facefactor::cli
