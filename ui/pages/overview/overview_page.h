#pragma once

#include "ui/document/run_entry.h"
#include "ui/jobs/job.h"
#include "ui/widgets/page_stack.h"

class QMenu;
class QPushButton;

namespace facefactor {

class CurvePlot;
class Document;
class ImageGrid;

/// A summary of the current run. Each section links to its detail page.
class OverviewPage : public PageStack {
    Q_OBJECT

public:
    enum class Part { Accuracy, Bases, Convergence, Misclassifications, Breakdown };

    explicit OverviewPage(Document& document);

signals:
    void sectionActivated(facefactor::OverviewPage::Part part);
    /// The current run's settings with a different method or kernel.
    void variantRequested(const facefactor::PipelineConfig& pipeline, const facefactor::Protocol& protocol);
    /// `sample` is a test sample of the first split.
    void explanationRequested(int sample);

private:
    QWidget* makeCard(const QString& title, Part part, QLayout* inside);
    QLayout* makeMethodColumn();
    void listMethods(QMenu& menu);
    void listKernels(QMenu& menu);
    void addVariantAction(QMenu& menu, const QString& text, const PipelineConfig& pipeline);
    void refresh();
    void showTraining();
    void showHeadline(const Run& run);
    [[nodiscard]] QString describeDifference() const;

    Document& document_;
    QLabel* accuracy_;
    QLabel* accuracyCaption_;
    QLabel* baseline_;
    QLabel* baselineCaption_;
    QLabel* note_;
    QLabel* method_;
    QLabel* formula_;
    QLabel* sentence_;
    QLabel* classifierInput_;
    QLabel* resolvedSettings_;
    QLabel* finding_;
    QPushButton* otherMethod_;
    QPushButton* otherKernel_;
    ImageGrid* bases_;
    ImageGrid* misclassifications_;
    CurvePlot* curve_;
    CurvePlot* breakdown_;
    QPushButton* basesLink_ = nullptr;
    QWidget* curveCard_ = nullptr;
    QWidget* breakdownCard_ = nullptr;
    QWidget* misclassificationsCard_ = nullptr;
    Indices misclassifiedSamples_;
    Job job_{this};
};

} // namespace facefactor
