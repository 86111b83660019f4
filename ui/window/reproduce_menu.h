#pragma once

#include "core/io/experiments/experiment_file.h"

#include <QMenu>

namespace facefactor {

/// A menu of published experiments. Selecting one prompts for its dataset.
class ReproduceMenu : public QMenu {
    Q_OBJECT

public:
    /// `getOpenDatasetName` returns an empty string if no dataset is open.
    ReproduceMenu(std::function<QString()> getOpenDatasetName, QWidget* parent);

signals:
    /// `file` has no dataset if the open one is to be used.
    void recipeSelected(const facefactor::ExperimentFile& file);

private:
    void askForData(ExperimentFile file);

    std::function<QString()> getOpenDatasetName_;
};

} // namespace facefactor
