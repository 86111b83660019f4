#pragma once

#include "ui/document/run_entry.h"
#include "ui/widgets/page_stack.h"

class QTabWidget;

namespace facefactor {

class BasisBrowser;
class CodesView;
class Document;
class ImputationView;
class MatricesView;
class NetworkPartsView;
class ReconstructionView;
class StabilityView;

/// Shows a run's bases, reconstructions, kernel matrices and graphs.
class BasesPage : public PageStack {
    Q_OBJECT

public:
    explicit BasesPage(Document& document);

    /// Shows the bases of a run in training, until the next `setRuns`.
    void showLive(const BasisSnapshot& snapshot);
    /// `current` is -1 for none.
    void setRuns(const std::vector<RunEntry>& runs, int current);
    /// Shows the most recent other run beside the current one.
    void compareWithLatest();

private:
    QTabWidget* tabs_;
    BasisBrowser* browser_;
    ReconstructionView* reconstruction_;
    MatricesView* matrices_;
    NetworkPartsView* network_;
    CodesView* codes_;
    StabilityView* stability_;
    ImputationView* imputation_;
};

} // namespace facefactor
