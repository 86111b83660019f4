#pragma once

#include "core/data/dataset.h"
#include "core/pipeline/pipeline.h"
#include "ui/widgets/page_stack.h"

class QComboBox;
class QPushButton;
class QSpinBox;

namespace facefactor {

class Document;
class ClusterCards;
class ClusterView;
class ErrorLabel;

/// Clusters the open dataset without using its labels, and lets the user merge, split and name the clusters.
class ClusteringPage : public PageStack {
    Q_OBJECT

public:
    /// `getPanelConfig` returns the side panel's pipeline configuration, or throws Error.
    ClusteringPage(Document& document, std::function<PipelineConfig()> getPanelConfig);

signals:
    void sampleActivated(const facefactor::Dataset* dataset, int sample);

private:
    [[nodiscard]] PipelineConfig selectedConfig() const;
    QWidget* makeEditors();
    void findClusters();
    void showDataset();
    void showClusters();

    Document& document_;
    std::function<PipelineConfig()> getPanelConfig_;
    QComboBox* method_;
    QSpinBox* count_;
    QPushButton* find_;
    ErrorLabel* errorLabel_;
    QLabel* summary_;
    ClusterCards* cards_;
    ClusterView* view_;
    QLabel* hint_;
    QWidget* editors_;
};

} // namespace facefactor
