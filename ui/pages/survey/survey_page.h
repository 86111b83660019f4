#pragma once

#include "ui/document/run_request.h"
#include "ui/jobs/job.h"

#include <QWidget>

#include <array>

class QComboBox;
class QLabel;
class QLineEdit;
class QPushButton;
class QSpinBox;
class QStackedWidget;
class QTabBar;

namespace facefactor {

class CurvePlot;
class Document;
class PersonHeatMap;
class ScoredBasisView;
struct PipelineSurvey;
struct SurveyOptions;

/// Surveys the rank, or another setting, of the pipeline in the settings panel.
class SurveyPage : public QWidget {
    Q_OBJECT

public:
    /// `getRequest` returns the panel's settings, or throws an Error.
    SurveyPage(Document& document, std::function<RunRequest()> getRequest);

    /// Offers the settings that this pipeline can vary.
    void setPipeline(const PipelineConfig& pipeline);
    /// Null until a survey has finished.
    [[nodiscard]] const std::shared_ptr<const PipelineSurvey>& result() const { return result_; }

signals:
    /// The user wants to train the surveyed pipeline with the selected value.
    void variantRequested(const facefactor::PipelineConfig& pipeline, const facefactor::Protocol& protocol);

private:
    QLayout* makeControls();
    QWidget* makeResultView(Document& document);
    void setOptions(const SurveyOptions& options);
    void startSurvey();
    void showMessage(const QString& message);
    void showResult();
    void showSelectedValue();
    void selectNearestValue(double value);
    void requestSelectedValue();

    std::function<RunRequest()> getRequest_;
    std::shared_ptr<const PipelineSurvey> result_;
    Job job_{this};
    QComboBox* key_;
    QLineEdit* values_;
    QSpinBox* restartCount_;
    QComboBox* criterion_;
    QPushButton* start_;
    QStackedWidget* stack_;
    QLabel* message_;
    QLabel* suggestion_;
    QLabel* warnings_;
    QPushButton* use_;
    /// The held-out error, the accuracy, and the three scores from 0 to 1.
    std::array<CurvePlot*, 3> plots_;
    QTabBar* valueTabs_;
    ScoredBasisView* bases_;
    QLabel* basesCaption_;
    PersonHeatMap* consensus_;
    QLabel* consensusCaption_;
};

} // namespace facefactor
