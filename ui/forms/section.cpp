#include "ui/forms/section.h"

#include "core/io/files/qt_text.h"
#include "ui/forms/parameter_form.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/message_bar.h"

namespace facefactor {

Section::Section(const QString& title, const std::string& field, std::initializer_list<QWidget*> widgets)
    : field_(field), errorLabel_(new ErrorLabel(this)) {
    errorLabel_->setObjectName(toQString(field) + " problem");
    QVBoxLayout* layout = makeCompactColumn(this, widgets);
    layout->insertWidget(0, makeHeadingLabel(title));
    layout->addWidget(errorLabel_);
    layout->setContentsMargins(0, 0, 0, 10);
}

QWidget* Section::showError(const std::string& field, const QString& message) {
    for (auto* form : findChildren<ParameterForm*>(Qt::FindDirectChildrenOnly)) {
        if (QWidget* label = form->showError(field, message))
            return label;
    }
    if (field != field_)
        return nullptr;
    errorLabel_->setError(message);
    return errorLabel_;
}

QVBoxLayout* makeCompactColumn(QWidget* parent, std::initializer_list<QWidget*> widgets, int spacing) {
    auto* layout = new QVBoxLayout(parent);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(spacing);
    for (QWidget* widget : widgets)
        layout->addWidget(widget);
    return layout;
}

} // namespace facefactor
