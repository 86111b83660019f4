#include "core/io/commands/command_runner.h"

#include "core/base/cancellation.h"
#include "core/base/parallel.h"
#include "core/base/try_invoke.h"
#include "core/io/datasets/mat_file.h"
#include "core/io/files/qt_text.h"
#include "core/io/storage/mat_writer.h"

#include <QProcess>
#include <QScopeGuard>
#include <QTemporaryDir>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <format>

namespace facefactor {
namespace {

[[noreturn]] void throwCommandError(const std::string& message) {
    throw Error(message, "command");
}

void writeCommandInput(const CommandInput& input, const std::filesystem::path& path) {
    MatWriter file;
    file.addMatrix("train", input.train);
    file.addMatrix("test", input.test);
    file.addIndices("labels", input.labels);
    file.addMatrix("image_size", Eigen::RowVector2f(input.imageSize.height, input.imageSize.width));
    for (const auto& [key, value] : input.settings) {
        // MATLAB variable names cannot contain hyphens.
        const std::string name = toQString(key).replace(u'-', u'_').toStdString();
        // The string "false" would be truthy in Python.
        const std::string word = toLowerAscii(value);
        const auto number = word == "true" ? 1.0 : word == "false" ? 0.0 : parseNumber(value);
        number ? file.addNumber(name, *number) : file.addText(name, value);
    }
    file.write(path);
}

QStringList buildArguments(const ExternalCommand& command, const QString& in, const QString& out) {
    QStringList arguments;
    for (const std::string& word : splitCommandLine(command))
        arguments << toQString(word);
    return command.line.contains("{in}") ? arguments.replaceInStrings("{in}", in).replaceInStrings("{out}", out)
                                         : arguments << in << out;
}

/// Returns the tail of the process's output.
std::string waitForExit(QProcess& process) {
    constexpr qsizetype maxOutputBytes = 2000;
    const auto group = static_cast<pid_t>(process.processId());
    const auto killGuard = qScopeGuard([&] {
        kill(-group, SIGKILL);
        process.waitForFinished();
    });
    QByteArray output;
    while (process.state() != QProcess::NotRunning) {
        throwIfCanceled();
        process.waitForFinished(25);
        output = (output + process.readAll()).right(maxOutputBytes);
    }
    return QString::fromUtf8(output).trimmed().toStdString();
}

NamedMatrices readCommandOutput(const std::filesystem::path& path) {
    const Strings expectedNames{"train_features", "test_features", "scores", "W", "H", "objective", "seconds"};
    const auto variables = tryInvoke([&] { return listMatVariables(path); });
    if (!variables)
        throwCommandError("Your method wrote no MATLAB file that can be read. In Octave, save with -v7.");
    NamedMatrices matrices;
    for (const MatVariable& variable : *variables) {
        if (!std::ranges::contains(expectedNames, variable.name))
            continue;
        if (variable.kind != MatVariable::Kind::Numeric || variable.shape.size() > 2)
            throwCommandError(std::format("Your method returned {}, but it must be a 2-D matrix of real numbers.",
                                          variable.describe()));
        variable.checkSizeLimit();
        matrices[variable.name] = variable.getValueCount() > 0 ? variable.readFloats() : Matrix();
    }
    return matrices;
}

} // namespace

NamedMatrices runExternalCommand(const ExternalCommand& command, const CommandInput& input) {
    const QTemporaryDir directory;
    if (!directory.isValid())
        throwCommandError("No temporary folder could be made for your method: " +
                          directory.errorString().toStdString());
    const QString out = directory.filePath("OUT.mat");
    writeCommandInput(input, toPath(directory.filePath("IN.mat")));
    const QStringList arguments = buildArguments(command, directory.filePath("IN.mat"), out);

    // NumPy and Octave would otherwise use every core in each of the concurrent splits.
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    environment.insert("OMP_NUM_THREADS", QString::number(getChildThreadCount()));
    QProcess process;
    process.setProcessEnvironment(environment);
    process.setWorkingDirectory(toQString(command.directory));
    process.setProcessChannelMode(QProcess::MergedChannels);
    process.setStandardInputFile(QProcess::nullDevice());
    process.setChildProcessModifier([] {
        // A separate process group can be killed as a whole. The child is also killed if this process dies.
        setsid();
        prctl(PR_SET_PDEATHSIG, SIGKILL);
    });
    process.start(arguments.front(), arguments.mid(1));
    if (!process.waitForStarted(-1))
        throwCommandError(std::format(
            "'{}' could not be started{}. Check that it is installed, or give its whole path.",
            arguments.front().toStdString(), command.directory.empty() ? "" : " in '" + command.directory + "'"));
    const std::string output = waitForExit(process);
    const std::string quoted = output.empty() ? " It printed nothing." : " It printed:\n" + output;
    if (process.exitStatus() != QProcess::NormalExit)
        throwCommandError("Your method crashed." + quoted);
    if (process.exitCode() != 0)
        throwCommandError(std::format("Your method failed with status {}.{}", process.exitCode(), quoted));
    if (!QFile::exists(out))
        throwCommandError("Your method ended without writing the file that is its last argument." + quoted);
    return readCommandOutput(toPath(out));
}

} // namespace facefactor
