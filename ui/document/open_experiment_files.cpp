#include "ui/document/open_experiment.h"

#include "core/io/experiments/result_directory.h"
#include "core/io/experiments/slurm_job.h"
#include "core/io/files/qt_text.h"
#include "core/io/models/model_file.h"
#include "core/report/tables/result_export.h"

#include <QCoreApplication>
#include <QDir>

namespace facefactor {

bool OpenExperiment::containsResults(const std::filesystem::path& directory) {
    return QFileInfo::exists(fromPath(ResultDirectory(directory).getExperimentPath())) &&
           QFileInfo(fromPath(directory / "cells")).isDir();
}

std::optional<ExperimentFile> OpenExperiment::makeValidatedFile() {
    const auto requested = makeFile();
    const auto cells = requested.and_then(
        [](const ExperimentFile& result) { return tryInvoke([&] { return makeCells(result.experiment, {}); }); });
    if (cells)
        return *requested;
    emit errorOccurred(cells.error().what());
    return std::nullopt;
}

void OpenExperiment::saveAs(const QString& path) {
    const auto snapshot = path.isEmpty() ? std::nullopt : makeValidatedFile();
    if (!snapshot)
        return;
    if (const auto written = tryInvoke([&] { writeExperiment(toPath(path), *snapshot); }); !written) {
        emit errorOccurred(written.error().what());
        return;
    }
    markSaved(*snapshot);
    emit saved(path);
    emit fileUsed(path);
}

void OpenExperiment::setResultDirectory(const QString& directory) {
    const auto snapshot = directory.isEmpty() ? std::nullopt : makeValidatedFile();
    if (!snapshot)
        return;
    if (runningJob_.isRunning()) {
        emit errorOccurred(tr("Cancel the experiment first, or let it finish."));
        return;
    }
    saves_.add(
        directory,
        [result = *snapshot, sweep = sweep_, directory](Monitor& monitor) {
            ResultDirectory store(toPath(directory));
            const auto lock = store.acquireLock([&](const std::string& message) { monitor.onProgress(message, 0); });
            store.saveExperiment(result);
            store.savePlan(sweep);
            for (std::size_t cell = 0; cell < sweep.cells.size(); ++cell) {
                if (sweep.results[cell])
                    store.save(sweep.cells[cell], *sweep.results[cell]);
            }
        },
        [this, file = *snapshot, directory] {
            markSaved(file);
            directory_ = toPath(directory);
            emit fileUsed(directory);
        });
}

QString OpenExperiment::exportSlurmJob(const QString& directory, int taskCount) {
    const auto snapshot = directory.isEmpty() ? std::nullopt : makeValidatedFile();
    if (!snapshot || !authorizer_.authorize(listExternalCommands(makeCells(snapshot->experiment, {}))))
        return {};
    const auto script = tryInvoke([&] {
        const auto program = toPath(QDir(QCoreApplication::applicationDirPath()).filePath("facefactor-cli"));
        ResultDirectory(toPath(directory)).saveExperiment(*snapshot);
        return fromPath(writeSlurmJob(toPath(directory), *snapshot, taskCount, program));
    });
    if (script) {
        markSaved(*snapshot);
        emit fileUsed(directory);
    } else {
        emit errorOccurred(script.error().what());
    }
    return script.value_or(QString());
}

void OpenExperiment::exportResultsAs(const QString& path) {
    exports_.add(path, [path, sweep = sweep_](Monitor&) { exportResults(toPath(path), sweep); });
}

void OpenExperiment::exportScoresAs(const QString& path, int cell) {
    // A verification cell is scored again.
    if (sweep_.experiment.verification && !authorizer_.authorize(sweep_.cells[cell].pipeline))
        return;
    exports_.add(path, [path, sweep = sweep_, cell](Monitor&) { exportBobScores(toPath(path), sweep, cell); });
}

void OpenExperiment::exportFactorsAs(const QString& path, int cell) {
    if (!authorizer_.authorize(sweep_.cells[cell].pipeline))
        return;
    exports_.add(path, [path, sweep = sweep_, cell](Monitor& monitor) {
        exportFactors(*makeRunFromCell(sweep, cell, monitor).model, toPath(path));
    });
}

} // namespace facefactor
