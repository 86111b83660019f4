#pragma once

#include "core/experiment/run.h"
#include "ui/widgets/page_stack.h"

class QCheckBox;
class QLineEdit;
class QSpinBox;
class QTableView;

namespace facefactor {

class Document;
class ResultsModel;
class TextTableView;

/// Every test image of a split beside its top five candidates, and a target attribute's metrics for each class.
class ResultsPage : public PageStack {
    Q_OBJECT

public:
    explicit ResultsPage(Document& document);

    void showMisclassified();

signals:
    /// An index into the run's dataset.
    void sampleActivated(int sample);
    void explanationRequested(int splitIndex, int sample);

private:
    void setRun(std::shared_ptr<const Run> run);
    void refresh();

    std::shared_ptr<const Run> run_;
    ResultsModel* model_;
    QSpinBox* split_;
    QCheckBox* onlyMisclassified_;
    QLineEdit* search_;
    QLabel* countsLabel_;
    QTableView* table_;
    TextTableView* classMetrics_;
};

} // namespace facefactor
