#pragma once

#include "ui/document/document.h"

#include <QMenu>

namespace facefactor {

/// The menu that opens and saves experiment files, with the necessary dialogs and confirmations.
class ExperimentMenu : public QMenu {
    Q_OBJECT

public:
    ExperimentMenu(Document& document, QWidget* parent);

    /// Whether `path` is an experiment file or a results directory.
    static bool canOpen(const QString& path);

    void open(const QString& path);
    /// Calls OpenExperiment::loadExperiment(). Returns false if the user keeps unsaved changes instead.
    bool loadExperiment(const ExperimentFile& file,
                        const std::filesystem::path& directory = OpenExperiment::defaultDirectory(),
                        bool expectsCells = false);
    /// Prompts to save any unsaved changes. Returns true if there are none, or the user saves or discards them.
    bool maybeSave();

signals:
    void pageNeeded();
    void fileUsed(const QString& path);
    void errorOccurred(const QString& message);

private:
    void askToSave();
    void askForSlurmJob();

    OpenExperiment& experiment_;
};

} // namespace facefactor
