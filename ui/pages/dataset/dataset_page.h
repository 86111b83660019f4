#pragma once

#include "core/experiment/run.h"

#include <QWidget>

class QLabel;
class QPushButton;
class QStackedLayout;
class QTabWidget;

namespace facefactor {

class Document;
class DatasetViewModel;
class ReadOptionsBar;
class ImagesTab;
class MapTab;
class OpenDataset;

/// The page for inspecting and editing the open dataset.
class DatasetPage : public QWidget {
    Q_OBJECT

public:
    explicit DatasetPage(Document& document);
    ~DatasetPage() override;

    /// `pipeline` and `protocol` need not be valid.
    void setSettings(const PipelineConfig& pipeline, const Protocol& protocol);
    void showSample(int sample);
    /// Filters the images to those whose `attribute` equals `value`.
    void showValue(const std::string& attribute, const std::string& value);
    /// Widgets that use the view model must be destroyed before this page.
    [[nodiscard]] const DatasetViewModel& viewModel() const { return *viewModel_; }

private:
    QLayout* makeHeading(Document& document);
    QPushButton* makeCleaningButton(Document& document);
    void addTabs();
    void revealSamples(const Indices& samples);
    void showHeading();
    void showFlagCounts();

    const OpenDataset& data_;
    DatasetViewModel* viewModel_;
    QStackedLayout* states_;
    QLabel* title_;
    QLabel* counts_;
    QPushButton* duplicates_;
    QPushButton* suspectLabels_;
    ReadOptionsBar* readOptions_;
    QTabWidget* tabs_;
    ImagesTab* images_;
    MapTab* map_;
    int skippedTab_ = 0;
};

} // namespace facefactor
