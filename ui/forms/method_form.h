#pragma once

#include "core/pipeline/pipeline.h"
#include "ui/forms/parameter_form.h"

class QLabel;

namespace facefactor {

class ExternalMethodForm;
class Section;

/// Editor for the method, its kernel and the classifier. Entered settings are kept per method.
class MethodForm : public QWidget {
    Q_OBJECT

public:
    explicit MethodForm(QWidget* parent = nullptr);

    [[nodiscard]] const Method& method() const;
    /// True if the external method is selected and its command is empty.
    [[nodiscard]] bool isCommandMissing() const;
    void setMethod(const std::string& id);
    /// The defaults that the selected preset gives the selected method.
    [[nodiscard]] Preset resolvePreset() const;
    /// Only the method, the preset, the settings and the classifier are filled in.
    [[nodiscard]] PipelineConfig pipeline() const;
    void setPipeline(const PipelineConfig& pipeline);

signals:
    void changed();
    /// The method or its preset changed.
    void methodChanged();

private:
    void listMethods();
    void showMethod();
    void showFields();
    void showClassifier();

    QComboBox* method_;
    QLabel* summary_;
    QComboBox* preset_;
    ParameterForm* methodFields_;
    ExternalMethodForm* externalForm_;
    ParameterForm* kernelFields_;
    Section* kernelSection_;
    QComboBox* classifier_;
    ParameterForm* classifierFields_;
    std::map<std::string, Settings> settingsByMethod_;
    std::string shownMethod_;
};

} // namespace facefactor
