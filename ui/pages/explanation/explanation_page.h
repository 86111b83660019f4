#pragma once

#include "core/experiment/sweep/sweep_results.h"
#include "core/report/figures/explanation_sheet.h"
#include "ui/jobs/job.h"
#include "ui/widgets/page_stack.h"

class QPushButton;

namespace facefactor {

class CodeBarsView;
class Document;
class ImageGrid;

/// Follows one face from its image to its name. Unless another face was requested, it steps through the test faces of
/// the current run, in ascending order of margin. Nothing is computed while it is hidden.
class ExplanationPage : public PageStack {
    Q_OBJECT

public:
    explicit ExplanationPage(Document& document);

    /// `sample` is a test sample of the current run's split `splitIndex`.
    void showTestSample(int splitIndex, int sample);
    /// `decision` describes the threshold's decision on `probe`.
    void showProbe(std::shared_ptr<const Model> model, NamedFace probe, const QString& decision);
    /// Shows `sample` in the first split of `cell` that took it for `predictedPerson`, after training that split again.
    /// Both are indices into the sweep's dataset.
    void showCellSample(const SweepResults& sweep, int cell, int sample, int predictedPerson);

    [[nodiscard]] const ExplanationSheet& sheet() const { return sheet_; }
    /// The settings of the experiment cell whose face is shown; empty for a face of the current run.
    [[nodiscard]] const QStringList& cellProvenance() const { return cellProvenance_; }

protected:
    void showEvent(QShowEvent* event) override;

private:
    /// The test samples of one split, and the one that is shown.
    struct TestCursor {
        std::shared_ptr<const NearestSampleFinder> finder{};
        int splitIndex = 0;
        /// Mated probes by ascending margin, and then the non-mated ones; empty until the first explanation is done.
        Indices samples{};
        /// An index into `samples`; -1 while another face is shown.
        int position = -1;
    };

    /// A titled frame around one view.
    struct Card {
        QLabel* title;
        QWidget* frame;
    };

    static Card makeCard(QWidget* view);
    void setRun(std::shared_ptr<const Run> run);
    /// Without a `sample`, the split's first by margin.
    void explainTestSample(int splitIndex, std::optional<int> sample);
    void explainOtherFace(const QString& source, std::function<ExplanationSheet(Monitor&)> explain);
    void moveCursor(int offset);
    void showSheet(ExplanationSheet sheet, const QString& source);

    std::shared_ptr<const Run> run_;
    TestCursor cursor_;
    ExplanationSheet sheet_;
    QStringList cellProvenance_;
    QLabel* headline_;
    QLabel* summary_;
    QLabel* source_;
    QPushButton* previous_;
    QPushButton* next_;
    ImageGrid* face_;
    CodeBarsView* codes_;
    ImageGrid* evidence_;
    ImageGrid* nearest_;
    Card faceCard_;
    Card codesCard_;
    Card evidenceCard_;
    Card nearestCard_;
    Job job_{this};
};

} // namespace facefactor
