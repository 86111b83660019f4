#pragma once

#include "core/experiment/sweep/sweep.h"

#include <QWidget>

class QComboBox;
class QLineEdit;
class QListWidget;
class QMenu;
class QPushButton;

namespace facefactor {

class AxisList;
class Document;
class ParameterForm;
class ErrorLabel;
class SplitForm;
class VerificationForm;

/// The settings of an experiment.
class ExperimentForm : public QWidget {
    Q_OBJECT

public:
    explicit ExperimentForm(Document& document);

    /// Throws Error if a value cannot be parsed. Members without a field keep the values from setExperiment().
    [[nodiscard]] Experiment experiment() const;
    void setExperiment(const Experiment& experiment);
    void addMethod(const PipelineConfig& pipeline);
    void setFileMenu(QMenu* files);

signals:
    void sidePanelMethodRequested();

private:
    QWidget* buildMethodButtons();
    void buildMethodMenu(QMenu& menu);
    void buildAxisMenu(QMenu& menu);
    void editMethod();
    void showMethods(int current);
    [[nodiscard]] bool isClustering() const;
    [[nodiscard]] bool isVerification() const;
    /// Shows only the fields that apply to the selected task.
    void showTask();
    void disableSweptFields();
    void publishDraft();
    void populateFields(const Experiment& experiment);
    void showData();
    void listAttributes(const std::string& selected);
    /// While the experiment runs, disables the settings and turns the Run button into Cancel.
    void showProgress();

    Document& document_;
    /// True while the fields are set programmatically; their intermediate values must not be published.
    bool isPopulating_ = false;
    Experiment base_;
    std::vector<SweepMethod> methods_;
    QWidget* sections_;
    QLineEdit* title_;
    QPushButton* files_;
    QListWidget* methodList_;
    AxisList* axes_;
    QComboBox* task_;
    SplitForm* split_;
    QComboBox* breakdownAttribute_;
    ParameterForm* clustering_;
    ParameterForm* conditions_;
    VerificationForm* verification_;
    ErrorLabel* errorLabel_;
    QPushButton* run_;
};

} // namespace facefactor
