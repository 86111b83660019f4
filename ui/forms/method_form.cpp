#include "ui/forms/method_form.h"

#include "core/base/error.h"
#include "core/experiment/external/external_method.h"
#include "core/experiment/planning/method_catalog.h"
#include "core/io/files/qt_text.h"
#include "ui/forms/external_method_form.h"
#include "ui/forms/preset_box.h"
#include "ui/forms/section.h"
#include "ui/widgets/labels.h"

#include <QComboBox>
#include <QStandardItemModel>

namespace facefactor {

MethodForm::MethodForm(QWidget* parent)
    : QWidget(parent), method_(makePanelComboBox("method", tr("Method"))), summary_(makeHintLabel()),
      preset_(makePresetComboBox()), methodFields_(new ParameterForm), externalForm_(new ExternalMethodForm),
      kernelFields_(new ParameterForm), kernelSection_(new Section(tr("Kernel"), "kernel", {kernelFields_})),
      classifier_(makePanelComboBox("classifier", tr("Classifier"))), classifierFields_(new ParameterForm) {
    makeCompactColumn(
        this,
        {new Section(tr("Method"), field::method, {method_, summary_, preset_, externalForm_, methodFields_}),
         kernelSection_, new Section(tr("Classifier"), field::classifier, {classifier_, classifierFields_})},
        0);
    listMethods();
    addChoice(*classifier_, "", "");
    for (const auto& classifier : getClassifiers())
        addChoice(*classifier_, classifier.id, classifier.title, classifier.help);

    connect(method_, &QComboBox::currentIndexChanged, this, &MethodForm::showMethod);
    connect(preset_, &QComboBox::currentIndexChanged, this, &MethodForm::showMethod);
    connect(classifier_, &QComboBox::currentIndexChanged, this, &MethodForm::showClassifier);
    for (auto* form : {methodFields_, kernelFields_, classifierFields_})
        connect(form, &ParameterForm::changed, this, &MethodForm::changed);
    connect(externalForm_, &ExternalMethodForm::changed, this, &MethodForm::changed);
    connect(externalForm_, &ExternalMethodForm::scriptSelected, this, [this](const Settings& command) {
        settingsByMethod_[shownMethod_] = command;
        showFields();
    });
    // A default that shows both a convergence curve and parts-based bases on the first run.
    setMethod("sparse-nmf");
}

void MethodForm::listMethods() {
    Strings families;
    for (const auto& method : getMethods()) {
        if (std::ranges::count(families, method.family) == 0)
            families.push_back(method.family);
    }
    QFont bold = font();
    bold.setBold(true);
    for (const auto& family : families) {
        auto* heading = new QStandardItem(toQString(family));
        heading->setFlags(Qt::NoItemFlags);
        heading->setFont(bold);
        qobject_cast<QStandardItemModel*>(method_->model())->appendRow(heading);
        for (const auto& method : getMethods()) {
            if (method.family == family)
                addChoice(*method_, method.id, method.title, method.summary);
        }
    }
}

const Method& MethodForm::method() const {
    return findMethod(getSelectedId(*method_));
}

Preset MethodForm::resolvePreset() const {
    return getPreset(makePresetConfig(*preset_, method()));
}

bool MethodForm::isCommandMissing() const {
    return acceptsCustomSettings(method()) && !methodFields_->values().contains(std::string(setting::command.key));
}

void MethodForm::setMethod(const std::string& id) {
    selectId(*method_, id);
}

void MethodForm::showMethod() {
    settingsByMethod_[shownMethod_] = methodFields_->values();
    settingsByMethod_[shownMethod_].merge(kernelFields_->values());
    showFields();
}

void MethodForm::showFields() {
    const Method& selected = method();
    shownMethod_ = selected.id;
    externalForm_->setVisible(acceptsCustomSettings(selected));
    preset_->setVisible(selected.paperPreset.has_value());

    ParameterSpecs methodSpecs;
    ParameterSpecs kernel;
    for (const auto& spec : makePresetSpecs(makePresetConfig(*preset_, selected)))
        (spec.key.starts_with("kernel") ? kernel : methodSpecs).push_back(spec);
    methodFields_->setSpecs(methodSpecs, settingsByMethod_[selected.id]);
    kernelFields_->setSpecs(kernel, settingsByMethod_[selected.id]);
    kernelSection_->setVisible(!kernel.empty());
    summary_->setText(toQString(selected.summary));
    method_->setToolTip(makePlainToolTip(toQString(selected.id + "\n\n" + selected.citation).trimmed()));
    classifier_->setItemText(0, tr("%1 (default)").arg(toQString(findClassifier(resolvePreset().classifier).title)));
    emit methodChanged();
    showClassifier();
}

void MethodForm::showClassifier() {
    const std::string id = getSelectedId(*classifier_);
    const Classifier& selected = findClassifier(id.empty() ? resolvePreset().classifier : id);
    classifier_->setToolTip(makePlainToolTip(toQString(selected.help)));
    classifierFields_->setSpecs(selected.parameters, classifierFields_->values());
    emit changed();
}

PipelineConfig MethodForm::pipeline() const {
    PipelineConfig pipeline = makePresetConfig(*preset_, method());
    for (const auto* form : {methodFields_, kernelFields_, classifierFields_})
        pipeline.settings.merge(form->values());
    if (acceptsCustomSettings(method()))
        pipeline.settings.merge(externalForm_->values());
    if (classifier_->currentIndex() > 0)
        pipeline.classifier = getSelectedId(*classifier_);
    return pipeline;
}

void MethodForm::setPipeline(const PipelineConfig& pipeline) {
    setMethod(pipeline.method);
    selectId(*preset_, pipeline.preset.value_or(preset::shared));
    selectId(*classifier_, pipeline.classifier.value_or(""));
    settingsByMethod_[shownMethod_] = pipeline.settings;
    showFields();
    classifierFields_->setSpecs(findClassifier(pipeline.classifier.value_or(resolvePreset().classifier)).parameters,
                                pipeline.settings);
    if (acceptsCustomSettings(method()))
        externalForm_->setValues(pipeline.settings);
    emit changed();
}

} // namespace facefactor
