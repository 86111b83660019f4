#pragma once

#include "core/experiment/breakdown.h"
#include "core/experiment/run.h"
#include "core/report/exploration/overview.h"
#include "core/report/exploration/preprocessing_stages.h"
#include "core/report/exploration/sample_flags.h"
#include "ui/document/open_dataset.h"

#include <QImage>

namespace facefactor {

/// A sample's role in the first split.
enum class SplitRole { Unused, Train, Test, LeftOut };

/// One image and its intermediate results after each preprocessing step.
struct SamplePreview {
    Image original{};
    std::optional<Preprocessor> preprocessor{};
    std::vector<PreprocessingStage> stages{};
    /// Why `stages` is empty.
    QString errorMessage{};
    /// Null unless the source file is in color.
    QImage colorImage{};
};

/// State shared by the dataset page's widgets: the dataset, the selection and the results of background analyses. It
/// tracks the open dataset, and holds the first samples of one that is still loading.
class DatasetViewModel : public QObject {
    Q_OBJECT

public:
    DatasetViewModel(OpenDataset& data, QObject* parent);

    void setSettings(const PipelineConfig& pipeline, const Protocol& protocol);
    /// `run` must be a run on the open dataset, or null.
    void setRun(const std::shared_ptr<const Run>& run);

    /// The dataset with edits applied; never null.
    [[nodiscard]] const std::shared_ptr<const Dataset>& dataset() const { return dataset_; }
    /// False if no dataset is open or it is only partially loaded.
    [[nodiscard]] bool isComplete() const { return data_.dataset() != nullptr; }
    [[nodiscard]] bool isAnalyzing() const;
    [[nodiscard]] const Protocol& protocol() const { return protocol_; }
    [[nodiscard]] SplitRole role(int sample) const { return roles_[sample]; }
    /// Why the dataset cannot be split; empty if it can.
    [[nodiscard]] const QString& splitError() const { return splitError_; }
    [[nodiscard]] const SampleFlags& flags(int sample) const { return flags_[sample]; }
    /// The sample's test and error counts in the run passed to setRun().
    [[nodiscard]] ErrorCounts errorCounts(int sample) const {
        return sample < std::ssize(errorCounts_) ? errorCounts_[sample] : ErrorCounts{};
    }
    [[nodiscard]] const DatasetOverview& overview() const { return overview_; }
    /// One sentence for each of the sample's attributes, role, result, weight and flags.
    [[nodiscard]] QStringList describeSample(int sample) const;

    [[nodiscard]] const Indices& selection() const { return selection_; }
    void select(Indices samples);
    /// The preview of the first selected sample.
    [[nodiscard]] const SamplePreview& preview() const { return preview_; }

    void excludeSelection(bool isExcluded);
    void relabelSelection(const QString& person);
    void setSelectionWeight(float weight);
    void setSelectionDistinct(bool isDistinct);
    QUndoStack* undoStack() { return data_.undoStack(); }

signals:
    void opened();
    void edited();
    /// Roles, flags or tallies changed.
    void annotationsChanged();
    void overviewChanged();
    void selectionChanged();
    void previewChanged();
    void analysisFailed(const QString& message);

private:
    void open();
    void openPartialDataset(std::vector<Sample> samples);
    void resetDataset(std::shared_ptr<const Dataset> dataset);
    void computeRoles();
    void analyzeSamples();
    void updatePreview();

    OpenDataset& data_;
    std::shared_ptr<const Dataset> dataset_ = std::make_shared<const Dataset>();
    PipelineConfig pipeline_;
    Protocol protocol_;
    std::vector<SplitRole> roles_;
    QString splitError_;
    std::vector<SampleFlags> flags_;
    std::shared_ptr<const NeighborIndices> lookalikes_;
    std::vector<ErrorCounts> errorCounts_;
    DatasetOverview overview_;
    Indices selection_;
    SamplePreview preview_;
    Job splitJob_{this};
    Job lookalikeJob_{this};
    Job analysisJob_{this};
    Job previewJob_{this};
    Job errorCountJob_{this};
};

} // namespace facefactor
