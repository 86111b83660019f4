#pragma once

#include "core/experiment/sweep/sweep_results.h"
#include "ui/widgets/page_stack.h"

class QComboBox;
class QMenu;
class QPushButton;
class QTableView;
class QTabWidget;

namespace facefactor {

class CellBar;
class Document;
class ClusterView;
class OpenExperiment;
class SaveQueue;
class SweepTableModel;

/// An experiment's results, updated as cells finish: a table, plots and the details of the current cell.
class ExperimentsPage : public PageStack {
    Q_OBJECT

public:
    explicit ExperimentsPage(Document& document);

    /// Appends the export actions to `menu`, and attaches it to the Export button.
    void setExportMenu(QMenu* menu);
    [[nodiscard]] const SweepResults& sweep() const;
    /// -1 while there are no cells.
    [[nodiscard]] int currentCell() const { return cell_; }
    void setCurrentCell(int cell);

signals:
    /// `sample` indexes the sweep's dataset.
    void sampleActivated(int sample);

private:
    /// The tasks for which a view is shown, as bit flags.
    enum class TaskScope { Recognition = 1, Clustering = 2, Both = 3, Verification = 4, Scores = 5, All = 7 };

    struct View {
        std::function<void()> draw;
        bool usesSweepAxis = false;
        TaskScope task = TaskScope::Both;
    };

    /// A sweep without cells empties the page.
    void setSweep(const SweepResults& sweep);
    void addTable(SaveQueue& saves);
    void addPlots();
    void addConfusion(SaveQueue& saves);
    void addReconstruction();
    void addConvergence();
    void addBreakdown();
    void addClusters();
    void addGroupErrors(SaveQueue& saves);
    void addView(QWidget* widget, const QString& title, const QString& toolTip, View view);
    void addMarkingMenu(QMenu& menu);
    void fitTable();
    void refresh();

    OpenExperiment& experiment_;
    SweepTableModel* model_;
    QLabel* title_;
    QLabel* progress_;
    QLabel* description_;
    QComboBox* xAxis_;
    QPushButton* export_;
    QTabWidget* tabs_;
    QTableView* table_;
    CellBar* bar_;
    /// One entry per tab.
    std::vector<View> views_;
    ClusterView* clusters_;
    /// The result whose clusters are displayed.
    SharedCellResult clusteredResult_;
    int cell_ = -1;
};

} // namespace facefactor
