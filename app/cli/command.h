#pragma once

#include "app/cli/arguments.h"
#include "app/cli/console_monitor.h"

#include <QJsonDocument>

namespace facefactor::cli {

/// A command's result, as JSON and as text.
struct CommandOutput {
    QJsonDocument json;
    std::string text;
    /// A message for each input that failed while the others succeeded. If not empty, the exit status is 1.
    Strings failures{};
};

struct Command {
    const char* name;
    const char* summary;
    /// Operand names, such as "MODEL". "[ID]" is optional, and "IMAGE..." is repeatable.
    QStringList operands;
    Options options;
    /// Example arguments for the help text, without the command name.
    const char* example;
    CommandOutput (*run)(const Arguments& arguments, ConsoleMonitor& progress);
    /// Returns text to print below the options; may be null.
    std::string (*getExtraHelp)() = nullptr;
};

Command makeMethodsCommand();
Command makeInspectCommand();
Command makeCleanCommand();
Command makeTrainCommand();
Command makeEvaluateCommand();
Command makeSelectRankCommand();
Command makeStabilityCommand();
Command makeClusterCommand();
Command makeRecognizeCommand();
Command makeEnrollCommand();
Command makeExportCommand();
Command makeRunCommand();
Command makeRecipesCommand();
Command makeGetCommand();
Command makeVerifyCommand();
Command makeEmbedCommand();
Command makeTransformCommand();
Command makeFigureCommand();

} // namespace facefactor::cli
