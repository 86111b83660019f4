#include "app/cli/command.h"
#include "app/cli/command_consent.h"
#include "core/base/cancellation.h"
#include "core/base/memory.h"
#include "core/base/parallel.h"
#include "core/base/version.h"
#include "core/io/datasets/file_names.h"

#include <QCoreApplication>
#include <QGuiApplication>

#include <algorithm>
#include <format>
#include <print>
#include <span>

namespace facefactor::cli {
namespace {

enum ExitStatus { Success = 0, Failure = 1, InvalidUsage = 2, Interrupted = 130 };

constexpr int maxThreadCount = 1024;

std::vector<Command> listCommands() {
    return {makeMethodsCommand(),   makeInspectCommand(),   makeTrainCommand(),  makeEvaluateCommand(),
            makeClusterCommand(),   makeRecognizeCommand(), makeEnrollCommand(), makeExportCommand(),
            makeRunCommand(),       makeRecipesCommand(),   makeVerifyCommand(), makeEmbedCommand(),
            makeTransformCommand(), makeFigureCommand(),    makeGetCommand(),    makeSelectRankCommand(),
            makeStabilityCommand(), makeCleanCommand()};
}

Options makeCommonOptions() {
    return {{"json", "Print one JSON document instead of text."},
            {"threads", "Use at most N threads. Default: 0, one for each core.", "N"},
            {{"q", "quiet"}, "Show no progress."},
            {{"h", "help"}, "Show this help."}};
}

std::string formatUsage() {
    std::string text = "Usage: facefactor-cli COMMAND [options]\n\n"
                       "Learns, tests and applies face recognisers.\n\nCommands:\n";
    for (const auto& command : listCommands())
        text += std::format("  {:<13}{}\n", command.name, command.summary);
    return text + "\n'facefactor-cli COMMAND --help' shows a command's options; --version shows the release.\n"
                  "To try it on synthetic faces: facefactor-cli evaluate :demo --train-per-person 5\n";
}

std::string formatCommandHelp(const Command& command, const QCommandLineParser& parser) {
    // Replaces Qt's usage line, which puts the options before the command.
    return std::format("Usage: facefactor-cli {} {} [options]\n{}\n{}Example:\n  facefactor-cli {} {}\n", command.name,
                       command.operands.join(' ').toStdString(), parser.helpText().section('\n', 1).toStdString(),
                       command.getExtraHelp != nullptr ? command.getExtraHelp() + "\n" : "", command.name,
                       command.example);
}

void validateOperands(const Command& command, const QStringList& actual) {
    const QStringList& expected = command.operands;
    if (actual.size() < expected.size() && !expected[actual.size()].startsWith('['))
        throw UsageError(std::format("'{}' needs {}.", command.name, expected.join(' ').toStdString()));
    if (actual.size() > expected.size() && !expected.constLast().endsWith("..."))
        throw UsageError(
            std::format("'{}' takes only {}, but was also given '{}'. Put quotes around a path with spaces.",
                        command.name, expected.join(' ').toStdString(), actual[expected.size()].toStdString()));
}

ExitStatus printResult(const std::string& text) {
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
        throw std::system_error(errno, std::generic_category(), "Cannot write to standard output");
    return Success;
}

ExitStatus runCommand(const Command& command, const QStringList& args) {
    QCommandLineParser parser;
    parser.setApplicationDescription(command.summary);
    parser.addOptions(command.options + makeCommonOptions());
    const bool isWellFormed = parser.parse(args);
    if (parser.isSet("help"))
        return printResult(formatCommandHelp(command, parser));
    if (!isWellFormed)
        throw UsageError(parser.errorText().toStdString());
    const Arguments arguments(parser);
    validateOperands(command, arguments.getOperands());
    arguments.rejectRepeatedOptions(command.options + makeCommonOptions());
    setThreadCount(arguments.getInteger("threads", {0, maxThreadCount}).value_or(0));

    const CommandOutput report = [&] {
        const CancellationScope scope(getInterruptToken());
        ConsoleMonitor progress(arguments.isSet("quiet"));
        return command.run(arguments, progress);
    }();
    printResult(arguments.isSet("json") ? report.json.toJson().toStdString() : report.text);
    for (const auto& failure : report.failures)
        std::println(stderr, "Error: {}", failure);
    return report.failures.empty() ? Success : Failure;
}

/// Qt replaces invalid UTF-8 bytes with U+FFFD, which would name a different file or person.
void validateEncoding(std::span<char*> args) {
    for (const char* arg : args) {
        if (!QByteArrayView(arg).isValidUtf8())
            throw Error(
                std::format("'{}' is not UTF-8 text. If it is a file or folder, rename it.", escapeFileName(arg)));
    }
}

/// Creates a QGuiApplication only for figures: they need fonts, which are slow to load, but no display.
std::unique_ptr<QCoreApplication> makeApplication(int& count, char** args) {
    const auto requestsFigures = [](std::string_view arg) { return arg == "figure" || arg.starts_with("--figures"); };
    if (std::none_of(args, args + count, requestsFigures))
        return std::make_unique<QCoreApplication>(count, args);
    const QByteArray previousPlatform = qgetenv("QT_QPA_PLATFORM");
    qputenv("QT_QPA_PLATFORM", "offscreen");
    auto application = std::make_unique<QGuiApplication>(count, args);
    // External methods inherit the environment, so it is restored.
    previousPlatform.isEmpty() ? qunsetenv("QT_QPA_PLATFORM") : qputenv("QT_QPA_PLATFORM", previousPlatform);
    return application;
}

ExitStatus dispatchCommand(const QStringList& args) {
    QCommandLineParser parser;
    parser.addOptions(makeCommonOptions() << QCommandLineOption("version"));
    parser.setOptionsAfterPositionalArgumentsMode(QCommandLineParser::ParseAsPositionalArguments);
    if (!parser.parse(args))
        throw UsageError(parser.errorText().toStdString() + " The command comes first.");
    if (parser.isSet("version"))
        return printResult(std::format("facefactor-cli {}\n", getVersion()));
    const QString name = parser.positionalArguments().value(0);
    if (name == "help" || (name.isEmpty() && parser.isSet("help")))
        return printResult(formatUsage());
    if (name.isEmpty()) {
        std::print(stderr, "{}", formatUsage());
        return InvalidUsage;
    }
    Strings names;
    for (const auto& command : listCommands()) {
        if (name == command.name)
            return runCommand(command, args);
        names.emplace_back(command.name);
    }
    throw UsageError(
        std::format("There is no command '{}'. Choose from: {}.", name.toStdString(), joinText(names, ", ")));
}

} // namespace
} // namespace facefactor::cli

int main(int argc, char** argv) {
    using namespace facefactor::cli;
    facefactor::configureAllocator();
    const auto application = makeApplication(argc, argv);
    try {
        validateEncoding({argv + 1, argv + argc});
        return dispatchCommand(QCoreApplication::arguments());
    } catch (const UsageError& error) {
        std::println(stderr, "Error: {}\nAdd --help to see the options.", error.what());
        return InvalidUsage;
    } catch (const facefactor::FileTypeMismatchError& error) {
        std::println(stderr, "Error: {} To replace it, add --force.", error.what());
    } catch (const facefactor::OperationCanceled&) {
        return Interrupted;
    } catch (const std::bad_alloc&) {
        std::println(stderr, "Error: Out of memory. Use smaller images, fewer images or a lower rank.");
    } catch (const std::exception& error) {
        std::println(stderr, "Error: {}", error.what());
    }
    return Failure;
}
