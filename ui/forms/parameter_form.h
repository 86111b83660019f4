#pragma once

#include "core/base/parameters.h"

#include <QWidget>

class QComboBox;
class QFormLayout;
class QLabel;
class QToolButton;

namespace facefactor {

class ErrorLabel;

/// A combo box for a scroll area: it never widens the panel, and ignores wheel events. `name` is its object name.
QComboBox* makePanelComboBox(const QString& name, const QString& accessibleName);

/// Returns `spec` with the translated `label` and `help`.
ParameterSpec localizeSpec(ParameterSpec spec, const QString& label, const QString& help);

/// Adds an entry with its id as data and its help as tooltip.
void addChoice(QComboBox& box, const std::string& id, const std::string& title, const std::string& help = {});
std::string getSelectedId(const QComboBox& box);
void selectId(QComboBox& box, const std::string& id);

/// A form generated from ParameterSpecs. Each editor's object name is its parameter's key.
class ParameterForm : public QWidget {
    Q_OBJECT

public:
    explicit ParameterForm(QWidget* parent = nullptr);

    /// A fixed-width label, so that the fields of all forms align.
    static QLabel* makeFieldLabel(const QString& text);

    /// Keys of `values` that the specs do not have are ignored.
    void setSpecs(const ParameterSpecs& specs, const Settings& values = {});
    /// Like setSpecs(), with the current specs.
    void setValues(const Settings& values);
    /// The unparsed text of the applicable fields that differ from their defaults.
    [[nodiscard]] Settings values() const;
    /// Throws Error if a value is invalid.
    [[nodiscard]] Parameters parameters() const;
    /// Shows the message below the field `key` and returns its label; null if there is no such field.
    QWidget* showError(const std::string& key, const QString& message);

signals:
    void changed();

private:
    struct Field {
        ParameterSpec spec;
        QWidget* editor;
        std::function<std::string()> read;
        ErrorLabel* errorLabel = nullptr;
    };

    Field makeField(const ParameterSpec& spec, const QString& value);
    void addRow(Field& field);
    [[nodiscard]] bool isApplicable(const ParameterSpec& spec) const;
    [[nodiscard]] ParameterSpecs specs() const;
    void updateRows();

    std::vector<Field> fields_;
    QFormLayout* layout_;
    QToolButton* advancedButton_ = nullptr;
};

} // namespace facefactor
