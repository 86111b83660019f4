#pragma once

#include "ui/jobs/job.h"
#include "ui/widgets/page_stack.h"

class QComboBox;

namespace facefactor {

class Document;
class PairRunView;

/// Verification with the current run's method, and the threshold of its open-set identification. It computes only
/// while it is visible.
class RunPairsPage : public PageStack {
    Q_OBJECT

public:
    explicit RunPairsPage(Document& document);

    /// Does nothing unless the current run has non-mated probes.
    void showOpenSet();
    /// Fits the run's pipeline for each fold of the list at `path`, and verifies its pairs.
    void verifyPairList(const QString& path);

protected:
    void showEvent(QShowEvent* event) override;

private:
    enum class Source { TestPairs, OpenSet, PairList };

    void listSources();
    void selectSource(Source source);
    void refresh();
    void showMessage(const QString& message);

    Document& document_;
    QString pairListPath_;
    bool isStale_ = false;
    QComboBox* source_;
    QLabel* message_;
    PairRunView* view_;
    Job job_{this};
};

} // namespace facefactor
