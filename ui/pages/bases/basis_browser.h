#pragma once

#include "core/estimators/selection/basis_matching.h"
#include "ui/document/run_entry.h"
#include "ui/jobs/job.h"

#include <QWidget>

class QComboBox;
class QSlider;
class QToolButton;

namespace facefactor {

class BasisDetail;
class BasisPane;
class StepPlayer;

/// The grid of one run or of two, with the controls that sort, zoom and step through training.
class BasisBrowser : public QWidget {
    Q_OBJECT

public:
    BasisBrowser();

    void showLive(const BasisSnapshot& snapshot);
    void setRuns(const std::vector<RunEntry>& runs, int current);
    void compareWithLatest();
    /// The entry's run is null if no comparison is selected.
    [[nodiscard]] const RunEntry& comparedEntry() const;

private:
    QLayout* makeControls();
    void connectPane(BasisPane* pane, BasisPane* opposite);
    void showComparison();
    void startMatching();
    void alignPanes();
    void showSnapshot();
    void showDetail();
    void updateControls();
    void fitTiles();

    QComboBox* order_;
    QComboBox* comparison_;
    QSlider* zoom_;
    QToolButton* fit_;
    BasisPane* main_;
    BasisPane* other_;
    BasisDetail* detail_;
    StepPlayer* player_;
    /// The entries of `comparison_`; the first is empty.
    std::vector<RunEntry> comparable_;
    /// From the current run's bases to the compared run's; empty unless they can be matched.
    BasisMatching matching_;
    Job matchingJob_{this};
};

} // namespace facefactor
