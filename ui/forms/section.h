#pragma once

#include <QBoxLayout>
#include <QWidget>

namespace facefactor {

class ErrorLabel;

/// A titled section of the side panel, with an error label for the setting `field`.
class Section : public QWidget {
    Q_OBJECT

public:
    Section(const QString& title, const std::string& field, std::initializer_list<QWidget*> widgets);

    /// Shows `message` and returns its label if `field` belongs to this section or one of its forms; otherwise returns
    /// null.
    QWidget* showError(const std::string& field, const QString& message);

private:
    std::string field_;
    ErrorLabel* errorLabel_;
};

/// A vertical layout of `widgets` without margins. `spacing` is in pixels; `parent` may be null.
QVBoxLayout* makeCompactColumn(QWidget* parent, std::initializer_list<QWidget*> widgets, int spacing = 4);

} // namespace facefactor
