#include "ui/forms/sweep_method_dialog.h"

#include "core/base/error.h"
#include "core/base/try_invoke.h"
#include "core/experiment/planning/method_catalog.h"
#include "core/io/files/qt_text.h"
#include "ui/forms/external_method_form.h"
#include "ui/forms/parameter_form.h"
#include "ui/forms/preset_box.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/message_bar.h"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>

namespace facefactor {

SweepMethodDialog::SweepMethodDialog(SweepMethod method, QWidget* parent)
    : QDialog(parent), original_(std::move(method)), label_(new QLineEdit(toQString(original_.label))),
      preprocess_(new QLineEdit), augment_(new QLineEdit(toQString(joinText(original_.pipeline.augment, ",")))),
      preset_(makePresetComboBox()), classifier_(makePanelComboBox("classifier", tr("Classifier"))),
      externalForm_(new ExternalMethodForm), fields_(new ParameterForm), errorLabel_(new ErrorLabel) {
    const PipelineConfig& pipeline = original_.pipeline;
    const Method& selected = findMethod(pipeline.method);
    setWindowTitle(toQString(selected.title));
    setMinimumWidth(fontMetrics().averageCharWidth() * 64);
    label_->setPlaceholderText(tr("Made from the settings"));
    selectId(*preset_, toLowerAscii(trimWhitespace(pipeline.preset.value_or(preset::shared))));
    preset_->setEnabled(selected.paperPreset.has_value());
    preprocess_->setToolTip(tr("Steps with commas between them, or none. Leave it empty for the preset's."));
    if (pipeline.preprocess)
        preprocess_->setText(pipeline.preprocess->empty() ? "none" : toQString(joinText(*pipeline.preprocess, ",")));
    augment_->setPlaceholderText(tr("None"));
    augment_->setToolTip(tr("Such as mirror,shift,gaussian:0.2"));
    addChoice(*classifier_, "", "");
    for (const auto& classifier : getClassifiers())
        addChoice(*classifier_, classifier.id, classifier.title, classifier.help);
    classifier_->setCurrentIndex(std::max(classifier_->findData(toQString(pipeline.classifier.value_or(""))), 0));
    showFields(pipeline.settings);
    externalForm_->setValues(acceptsCustomSettings(selected) ? pipeline.settings : Settings{});
    initialConfig_ = tryInvoke([this] { return this->method().pipeline; }).value_or(PipelineConfig{});

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    auto* layout = new QFormLayout(this);
    layout->addRow(makeHintLabel(toQString(selected.summary)));
    const std::pair<QString, QWidget*> rows[] = {{tr("Name"), label_},
                                                 {tr("Preset"), preset_},
                                                 {tr("Preprocessing"), preprocess_},
                                                 {tr("Augmentation"), augment_},
                                                 {tr("Classifier"), classifier_}};
    for (const auto& [title, field] : rows) {
        field->setAccessibleName(title);
        layout->addRow(ParameterForm::makeFieldLabel(title), field);
    }
    layout->addRow(externalForm_);
    externalForm_->setVisible(acceptsCustomSettings(selected));
    layout->addRow(fields_);
    layout->addRow(errorLabel_);
    layout->addRow(buttons);
    for (const QComboBox* box : {preset_, classifier_})
        connect(box, &QComboBox::currentIndexChanged, this, [this] { showFields(fields_->values()); });
    connect(externalForm_, &ExternalMethodForm::scriptSelected, this, [this](Settings command) {
        command.merge(fields_->values());
        showFields(command);
    });
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
}

void SweepMethodDialog::showFields(const Settings& values) {
    const PipelineConfig presetConfig = makePresetConfig(*preset_, findMethod(original_.pipeline.method));
    const Preset setup = getPreset(presetConfig);
    preprocess_->setPlaceholderText(setup.preprocess.empty() ? "none" : toQString(joinText(setup.preprocess, ",")));
    classifier_->setItemText(0, tr("%1 (default)").arg(toQString(findClassifier(setup.classifier).title)));
    const std::string id = getSelectedId(*classifier_);
    fields_->setSpecs(makePresetSpecs(presetConfig) + findClassifier(id.empty() ? setup.classifier : id).parameters,
                      values);
}

SweepMethod SweepMethodDialog::method() const {
    PipelineConfig pipeline = makePresetConfig(*preset_, findMethod(original_.pipeline.method));
    pipeline.network = original_.pipeline.network;
    pipeline.settings = fields_->values();
    pipeline.settings.merge(externalForm_->values());
    pipeline.augment = splitText(augment_->text().trimmed().toStdString(), ',');
    if (const QString steps = preprocess_->text().trimmed(); !steps.isEmpty())
        pipeline.preprocess = splitText(steps.toStdString(), ',');
    if (classifier_->currentIndex() > 0)
        pipeline.classifier = getSelectedId(*classifier_);
    const std::string label = label_->text().trimmed().toStdString();
    // Published results apply only to the unedited settings.
    return pipeline == initialConfig_ ? SweepMethod{original_.pipeline, label, original_.published}
                                      : SweepMethod{pipeline, label};
}

void SweepMethodDialog::accept() {
    try {
        parsePipeline(method().pipeline);
        QDialog::accept();
    } catch (const Error& error) {
        errorLabel_->setError(error.what());
    }
}

} // namespace facefactor
