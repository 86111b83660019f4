#pragma once

#include "core/experiment/sweep/sweep_results.h"
#include "ui/jobs/job.h"
#include "ui/widgets/page_stack.h"

class QListWidget;
class QPushButton;

namespace facefactor {

class LazyTileView;
class PersonHeatMap;
class SaveQueue;
class TextTableView;

/// The confusion matrix of one sweep cell, with the images behind each count.
class ConfusionView : public PageStack {
    Q_OBJECT

public:
    explicit ConfusionView(SaveQueue& saves);

    /// `result` is null unless the cell has test results.
    void setCell(const std::shared_ptr<const Dataset>& dataset, const SharedCellResult& result);
    void showPair(int trueClass, int predictedClass);

signals:
    void sampleActivated(int sample);
    void explanationRequested(int sample, int predictedPerson);

private:
    struct Misclassification {
        int count;
        int trueClass;
        int predictedClass;
    };

    static std::vector<Misclassification> findTopMisclassifications(const ConfusionMatrix& confusion);
    void showConfusion();
    void showFaces(LazyTileView& view, const Indices& samples) const;
    [[nodiscard]] QString describePair(int trueClass, int predictedClass) const;

    std::shared_ptr<const Dataset> dataset_;
    SharedCellResult result_;
    ConfusionMatrix confusion_;
    std::vector<Misclassification> misclassifications_;
    Indices testedSamples_;
    Indices predictedSamples_;
    int predictedPerson_ = 0;
    QPushButton* explain_;
    PersonHeatMap* map_;
    TextTableView* classMetrics_;
    QListWidget* misclassificationList_;
    QLabel* testedTitle_;
    LazyTileView* testedView_;
    QLabel* predictedTitle_;
    LazyTileView* predictedView_;
    Job confusionJob_{this};
};

} // namespace facefactor
