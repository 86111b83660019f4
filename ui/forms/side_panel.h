#pragma once

#include "ui/document/trainer.h"

#include <QPointer>
#include <QWidget>

class QPushButton;
class QScrollArea;

namespace facefactor {

class PreprocessingEditor;
class MethodForm;
class NoiseForm;
class ParameterForm;
class SplitForm;

/// Editor for all settings of a run. It validates them on every change, and starts training only if they are valid.
class SidePanel : public QWidget {
    Q_OBJECT

public:
    SidePanel(OpenDataset& dataset, Trainer& trainer);

    /// Throws Error if a value cannot be parsed.
    [[nodiscard]] RunRequest request() const;
    /// Starts training, or scrolls to the invalid setting.
    void requestTraining();
    /// Like requestTraining(), with the method "auto". The selected method is unchanged.
    void requestSearch();
    /// Sets all fields from `pipeline` and `protocol`.
    /// The embedding model for a search, and for a step that names none.
    void setNetwork(const std::string& name);
    void restore(const PipelineConfig& pipeline, const Protocol& protocol);

signals:
    /// Emitted when every value parses; the combination may still be invalid.
    void settingsChanged(const facefactor::PipelineConfig& pipeline, const facefactor::Protocol& protocol);

private:
    QWidget* buildSections();
    [[nodiscard]] RunRequest makeRequest(PipelineConfig pipeline) const;
    void showData();
    void showButtons();
    void scheduleValidation();
    void validateSettings();
    void reportInvalidSetting(const QString& message, const QString& field);
    /// Shows `message` at the field with the key `field`. Returns false if there is no such field.
    bool showError(const QString& message, const QString& field);
    void scrollToError();
    void clearError();

    const OpenDataset& data_;
    Trainer& trainer_;
    std::string network_ = defaultNetwork;
    MethodForm* method_;
    SplitForm* split_;
    NoiseForm* testNoise_;
    NoiseForm* trainingNoise_;
    PreprocessingEditor* preprocessing_;
    ParameterForm* augment_;
    NoiseForm* augmentNoise_;
    ParameterForm* seed_;
    QScrollArea* scroll_;
    QPushButton* showErrorButton_;
    QPushButton* train_;
    QPushButton* findBest_;
    QPointer<QWidget> errorLabel_;
    bool isTrainingPending_ = false;
    bool isSearchPending_ = false;
    QTimer debounceTimer_;
    Job validationJob_{this};
};

} // namespace facefactor
