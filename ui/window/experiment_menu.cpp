#include "ui/window/experiment_menu.h"

#include "core/io/experiments/result_directory.h"
#include "core/io/experiments/slurm_job.h"
#include "core/io/files/qt_text.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/window/prompts.h"

#include <QFileInfo>
#include <QInputDialog>

namespace facefactor {

ExperimentMenu::ExperimentMenu(Document& document, QWidget* parent)
    : QMenu(tr("E&xperiment"), parent), experiment_(document.experiment()) {
    addAction(tr("&New experiment"), this, [this] { loadExperiment({OpenExperiment::makeDefaultExperiment()}); });
    addAction(tr("&Open an experiment…"), this, [this, parent] {
        open(askFileToOpen(parent, tr("Open an experiment"), tr("Experiments (*.toml);;All files (*)")));
    });
    addAction(tr("Open a results &folder…"), this,
              [this, parent] { open(askDirectoryToOpen(parent, tr("Open a results folder"))); });
    QAction* last =
        addAction(tr("Reopen the &last one run"), this, [this] { open(fromPath(OpenExperiment::defaultDirectory())); });
    last->setObjectName("reopen experiment");
    connect(this, &QMenu::aboutToShow, this,
            [last] { last->setEnabled(OpenExperiment::containsResults(OpenExperiment::defaultDirectory())); });
    addSeparator();
    addAction(tr("&Save the experiment as…"), this, &ExperimentMenu::askToSave);
    addAction(tr("&Keep the results in a folder…"), this, [this, parent] {
        experiment_.setResultDirectory(askDirectoryToOpen(parent, tr("Choose a folder for the results")));
    });
    addAction(tr("Write a Slurm &job…"), this, &ExperimentMenu::askForSlurmJob);
}

bool ExperimentMenu::canOpen(const QString& path) {
    return path.endsWith(".toml", Qt::CaseInsensitive) || OpenExperiment::containsResults(toPath(path));
}

void ExperimentMenu::open(const QString& path) {
    if (path.isEmpty())
        return;
    const bool isDirectory = QFileInfo(path).isDir();
    const auto toml = isDirectory ? ResultDirectory(toPath(path)).getExperimentPath() : toPath(path);
    const bool hasDirectory = isDirectory || OpenExperiment::containsResults(toml.parent_path());
    if (isDirectory && !QFileInfo::exists(fromPath(toml)))
        emit errorOccurred(tr("'%1' is not a results directory: it must contain experiment.toml.").arg(path));
    else if (const auto file = tryInvoke([&] { return readExperiment(toml); }); !file)
        emit errorOccurred(file.error().what());
    else if (loadExperiment(*file, hasDirectory ? toml.parent_path() : OpenExperiment::defaultDirectory(), isDirectory))
        emit fileUsed(path);
}

bool ExperimentMenu::loadExperiment(const ExperimentFile& file, const std::filesystem::path& directory,
                                    bool expectsCells) {
    if (!maybeSave())
        return false;
    experiment_.setExperiment(file, directory, expectsCells);
    return true;
}

bool ExperimentMenu::maybeSave() {
    if (!experiment_.hasUnsavedChanges())
        return true;
    const auto answer = askWhetherToSave(parentWidget(), tr("Save the experiment?"),
                                         tr("The experiment's settings are not saved in a file."));
    if (answer == QMessageBox::Save)
        askToSave();
    return answer == QMessageBox::Discard || !experiment_.hasUnsavedChanges();
}

void ExperimentMenu::askToSave() {
    experiment_.saveAs(
        askFileToSave(parentWidget(), tr("Save the experiment"), tr("Experiments"), ".toml", "comparison"));
}

void ExperimentMenu::askForSlurmJob() {
    constexpr int defaultTaskCount = 16;
    emit pageNeeded();
    if (experiment_.sweep().cells.empty()) {
        emit errorOccurred(tr("Open a dataset and set up the experiment first."));
        return;
    }
    const int maxTaskCount = std::min(computeMaxShardCount(experiment_.sweep()), maxSlurmTaskCount);
    bool isAccepted = false;
    const int tasks = QInputDialog::getInt(parentWidget(), tr("Write a Slurm job"),
                                           tr("Tasks in the job array (up to %1 have work):").arg(maxTaskCount),
                                           std::min(maxTaskCount, defaultTaskCount), 1, maxTaskCount, 1, &isAccepted);
    if (!isAccepted)
        return;
    const QString script = experiment_.exportSlurmJob(
        askDirectoryToOpen(parentWidget(), tr("Choose a folder that the cluster can reach")), tasks);
    if (script.isEmpty())
        return;
    auto* note = new QMessageBox(QMessageBox::Information, tr("The Slurm job is written"),
                                 tr("Submit this script with sbatch:\n%1\n\nThen open its folder with File > "
                                    "Experiment > Open a results folder.")
                                     .arg(script),
                                 QMessageBox::Ok, parentWidget());
    note->setTextFormat(Qt::PlainText);
    note->setTextInteractionFlags(Qt::TextSelectableByMouse);
    note->setAttribute(Qt::WA_DeleteOnClose);
    note->open();
}

} // namespace facefactor
