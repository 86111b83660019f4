#include "ui/forms/parameter_form.h"

#include "core/io/files/qt_text.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/message_bar.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QToolButton>
#include <QWheelEvent>

namespace facefactor {
namespace {

class NoWheelComboBox : public QComboBox {
protected:
    void wheelEvent(QWheelEvent* event) override { event->ignore(); }
};

} // namespace

QComboBox* makePanelComboBox(const QString& name, const QString& accessibleName) {
    auto* box = new NoWheelComboBox;
    box->setObjectName(name);
    box->setAccessibleName(accessibleName);
    box->setFocusPolicy(Qt::StrongFocus);
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    box->setMinimumContentsLength(6);
    box->setMaxVisibleItems(40);
    return box;
}

ParameterSpec localizeSpec(ParameterSpec spec, const QString& label, const QString& help) {
    spec.label = label.toStdString();
    spec.help = help.toStdString();
    return spec;
}

void addChoice(QComboBox& box, const std::string& id, const std::string& title, const std::string& help) {
    box.addItem(toQString(title), toQString(id));
    box.setItemData(box.count() - 1, makePlainToolTip(toQString(help)), Qt::ToolTipRole);
}

std::string getSelectedId(const QComboBox& box) {
    return box.currentData().toString().toStdString();
}

void selectId(QComboBox& box, const std::string& id) {
    box.setCurrentIndex(box.findData(toQString(id)));
}

ParameterForm::ParameterForm(QWidget* parent) : QWidget(parent), layout_(new QFormLayout(this)) {
    layout_->setContentsMargins(0, 0, 0, 0);
    layout_->setVerticalSpacing(4);
    layout_->setFieldGrowthPolicy(QFormLayout::AllNonFixedFieldsGrow);
    connect(this, &ParameterForm::changed, this, &ParameterForm::updateRows);
}

void ParameterForm::setSpecs(const ParameterSpecs& specs, const Settings& values) {
    fields_.clear();
    advancedButton_ = nullptr;
    while (layout_->rowCount() > 0)
        layout_->removeRow(0);
    for (const bool advanced : {false, true}) {
        for (const auto& spec : specs) {
            if (spec.isAdvanced != advanced)
                continue;
            if (advanced && advancedButton_ == nullptr) {
                advancedButton_ = new QToolButton;
                advancedButton_->setText(tr("Advanced"));
                advancedButton_->setCheckable(true);
                advancedButton_->setAutoRaise(true);
                advancedButton_->setIconSize({10, 10});
                advancedButton_->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
                layout_->addRow(advancedButton_);
                connect(advancedButton_, &QToolButton::toggled, this, &ParameterForm::updateRows);
            }
            const auto given = values.find(spec.key);
            fields_.push_back(makeField(spec, toQString(given == values.end() ? spec.defaultValue : given->second)));
            addRow(fields_.back());
        }
    }
    updateRows();
    setHidden(specs.empty());
}

ParameterForm::Field ParameterForm::makeField(const ParameterSpec& spec, const QString& value) {
    if (spec.type == ParameterType::Flag) {
        auto* box = new QCheckBox(toQString(spec.label));
        box->setChecked(value == "true");
        connect(box, &QCheckBox::toggled, this, &ParameterForm::changed);
        return {spec, box, [box] { return box->isChecked() ? "true" : "false"; }};
    }
    // An empty field means the default, which is shown as placeholder text.
    const auto applyDefault = [fallback = spec.defaultValue](const QString& text) {
        return text.trimmed().isEmpty() ? fallback : text.trimmed().toStdString();
    };
    if (!spec.choices.empty()) {
        QComboBox* box = makePanelComboBox({}, {});
        for (const auto& choice : spec.choices)
            box->addItem(toQString(choice));
        box->setEditable(spec.type != ParameterType::Choice);
        box->setInsertPolicy(QComboBox::NoInsert);
        box->setCurrentIndex(std::max(box->findText(value), 0));
        box->setCurrentText(value);
        connect(box, &QComboBox::currentTextChanged, this, &ParameterForm::changed);
        return {spec, box, [box, applyDefault] { return applyDefault(box->currentText()); }};
    }
    auto* edit = new QLineEdit(value);
    edit->setPlaceholderText(toQString(spec.defaultValue));
    connect(edit, &QLineEdit::textChanged, this, &ParameterForm::changed);
    return {spec, edit, [edit, applyDefault] { return applyDefault(edit->text()); }};
}

QLabel* ParameterForm::makeFieldLabel(const QString& text) {
    QLabel* label = makePlainLabel(text);
    label->setFixedWidth(label->fontMetrics().averageCharWidth() * 21);
    return label;
}

void ParameterForm::addRow(Field& field) {
    const ParameterSpec& spec = field.spec;
    const QString toolTip =
        makePlainToolTip(tr("%1\n\n%2: %3. Default: %4.")
                             .arg(toQString(spec.help), toQString(spec.key), toQString(spec.describeConstraint()),
                                  toQString(spec.defaultValue)));
    field.editor->setObjectName(toQString(spec.key));
    field.editor->setAccessibleName(toQString(spec.label));
    field.editor->setToolTip(toolTip);
    if (spec.type == ParameterType::Flag) {
        layout_->addRow(field.editor);
    } else {
        QLabel* label = makeFieldLabel(toQString(spec.label));
        label->setToolTip(toolTip);
        layout_->addRow(label, field.editor);
    }
    field.errorLabel = new ErrorLabel(this);
    field.errorLabel->setObjectName(toQString(spec.key) + " problem");
    layout_->addRow(field.errorLabel);
}

bool ParameterForm::isApplicable(const ParameterSpec& spec) const {
    const auto other = std::ranges::find(fields_, spec.visibleIfKey, [](const Field& each) { return each.spec.key; });
    return other == fields_.end() || toLowerAscii(other->read()).find(spec.visibleIfValue) != std::string::npos;
}

void ParameterForm::updateRows() {
    const bool isExpanded = advancedButton_ != nullptr && advancedButton_->isChecked();
    bool hasAdvanced = false;
    for (const auto& field : fields_) {
        const bool isRelevant = isApplicable(field.spec);
        hasAdvanced = hasAdvanced || (isRelevant && field.spec.isAdvanced);
        layout_->setRowVisible(field.editor, isRelevant && (isExpanded || !field.spec.isAdvanced));
    }
    if (advancedButton_ != nullptr) {
        advancedButton_->setArrowType(isExpanded ? Qt::DownArrow : Qt::RightArrow);
        advancedButton_->setVisible(hasAdvanced);
    }
}

Settings ParameterForm::values() const {
    Settings values;
    for (const auto& field : fields_) {
        if (isApplicable(field.spec) && field.read() != field.spec.defaultValue)
            values[field.spec.key] = field.read();
    }
    return values;
}

ParameterSpecs ParameterForm::specs() const {
    ParameterSpecs all;
    for (const auto& field : fields_)
        all.push_back(field.spec);
    return all;
}

void ParameterForm::setValues(const Settings& values) {
    setSpecs(specs(), values);
}

Parameters ParameterForm::parameters() const {
    return {specs(), values()};
}

QWidget* ParameterForm::showError(const std::string& key, const QString& message) {
    for (const auto& field : fields_) {
        if (field.spec.key != key)
            continue;
        if (field.spec.isAdvanced)
            advancedButton_->setChecked(true);
        field.errorLabel->setError(message);
        return field.errorLabel;
    }
    return nullptr;
}

} // namespace facefactor
