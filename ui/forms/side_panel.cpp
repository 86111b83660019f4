#include "ui/forms/side_panel.h"

#include "core/base/try_invoke.h"
#include "core/experiment/planning/method_catalog.h"
#include "core/io/files/qt_text.h"
#include "ui/forms/method_form.h"
#include "ui/forms/noise_form.h"
#include "ui/forms/preprocessing_editor.h"
#include "ui/forms/section.h"
#include "ui/forms/split_form.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/message_bar.h"
#include "ui/widgets/primary_button.h"

#include <QPushButton>
#include <QScrollArea>
#include <QStyle>

namespace facefactor {

namespace setting {
constexpr Parameter<int> seed{"seed", {}, "1"};
} // namespace setting

SidePanel::SidePanel(OpenDataset& dataset, Trainer& trainer)
    : data_(dataset), trainer_(trainer), method_(new MethodForm), split_(new SplitForm),
      testNoise_(new NoiseForm("test noise", tr("Noise on the test images"), tr("None on the test images"))),
      trainingNoise_(
          new NoiseForm("training noise", tr("Noise on the training images"), tr("None on the training images"))),
      preprocessing_(new PreprocessingEditor), augment_(new ParameterForm),
      augmentNoise_(new NoiseForm("augment noise", tr("Noisy copies of the gallery images"), tr("No noisy copies"))),
      seed_(new ParameterForm), scroll_(new QScrollArea), showErrorButton_(new QPushButton(tr("Show what to correct"))),
      train_(makePrimaryButton("train")), findBest_(new QPushButton(tr("Find best"))) {
    scroll_->setWidget(buildSections());
    scroll_->setWidgetResizable(true);
    scroll_->setFrameShape(QFrame::NoFrame);
    scroll_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setMinimumWidth(fontMetrics().averageCharWidth() * 44);

    showErrorButton_->setFlat(true);
    showErrorButton_->setForegroundRole(QPalette::BrightText);
    showErrorButton_->setIcon(style()->standardIcon(QStyle::SP_MessageBoxWarning));
    findBest_->setObjectName("find best");
    findBest_->setMinimumHeight(train_->minimumHeight());
    findBest_->setToolTip(tr("Train with the preprocessing, augmentation and method that do best on the training "
                             "images (Ctrl+Shift+Return)"));
    auto* buttons = makeRowLayout(nullptr, Stretched{train_, 3}, Stretched{findBest_, 2});
    QVBoxLayout* footer = makeCompactColumn(nullptr, {showErrorButton_});
    footer->addLayout(buttons);
    footer->setContentsMargins(10, 6, 10, 4);
    makeCompactColumn(this, {scroll_}, 0)->addLayout(footer);

    debounceTimer_.setSingleShot(true);
    debounceTimer_.setInterval(200);
    connect(&debounceTimer_, &QTimer::timeout, this, &SidePanel::validateSettings);
    connect(&validationJob_, &Job::failed, this, &SidePanel::reportInvalidSetting);
    connect(showErrorButton_, &QPushButton::clicked, this, &SidePanel::scrollToError);
    connect(train_, &QPushButton::clicked, this,
            [this] { trainer_.isTraining() ? trainer_.job().cancel() : requestTraining(); });
    connect(findBest_, &QPushButton::clicked, this, &SidePanel::requestSearch);
    connect(&dataset, &OpenDataset::changed, this, &SidePanel::showData);
    connect(&dataset, &OpenDataset::settingsSuggested, this,
            [this](const SuggestedSettings& suggestion, bool hasOtherPeople) {
                preprocessing_->setDetectionEnabled(suggestion.needsFaceDetection);
                if (hasOtherPeople) {
                    method_->setMethod(suggestion.method);
                    split_->setPlan(suggestion.split);
                }
            });
    connect(&trainer.job(), &Job::runningChanged, this, &SidePanel::showButtons);
    connect(&trainer.job(), &Job::failed, this, [this](const QString& message, const QString& field) {
        if (showError(message, field))
            scrollToError();
    });
    const auto connectValidation = [this]<typename... Form>(Form*... forms) {
        (connect(forms, &Form::changed, this, &SidePanel::scheduleValidation), ...);
    };
    connectValidation(method_, split_, testNoise_, trainingNoise_, preprocessing_, augment_, augmentNoise_, seed_);
    const auto applyMethodDefaults = [this, &dataset] {
        const bool hasFeatureVectors = dataset.dataset() && dataset.dataset()->hasFeatureVectors;
        preprocessing_->setDefaultSteps(hasFeatureVectors ? Strings{} : method_->resolvePreset().preprocess);
        dataset.setPreferredMethod(method_->method().id);
    };
    connect(method_, &MethodForm::methodChanged, this, applyMethodDefaults);
    connect(&dataset, &OpenDataset::replaced, this, applyMethodDefaults);
    applyMethodDefaults();
    clearError();
    showData();
}

QWidget* SidePanel::buildSections() {
    auto* sections = new QWidget;
    QVBoxLayout* layout = makeCompactColumn(sections,
                                            {method_, new Section(tr("Split"), field::split, {split_}),
                                             new Section(tr("Noise"), field::noise, {testNoise_, trainingNoise_}),
                                             new Section(tr("Preprocessing"), field::preprocess, {preprocessing_}),
                                             new Section(tr("Augmentation"), field::augment, {augment_, augmentNoise_}),
                                             new Section(tr("Randomness"), "seed", {seed_})},
                                            0);
    layout->setContentsMargins(10, 8, 10, 0);
    layout->addStretch();
    augment_->setSpecs({localizeSpec(Parameter<bool>{"mirror", {}, "false"}, tr("Mirrored copies"),
                                     tr("Adds each gallery image's mirror image.")),
                        localizeSpec(Parameter<bool>{"shift", {}, "false"}, tr("Shifted copies"),
                                     tr("Adds slightly moved copies of each gallery image."))});
    seed_->setSpecs(
        {localizeSpec(setting::seed, tr("Seed"),
                      tr("The same seed gives the same splits and noise for every method, and the same result."))});
    return sections;
}

void SidePanel::showData() {
    split_->showData(data_.dataset().get(), data_.testSet().get());
    showButtons();
    scheduleValidation();
}

void SidePanel::showButtons() {
    const bool isTraining = trainer_.isTraining();
    train_->setText(isTraining ? tr("Cancel") : tr("Train"));
    train_->setToolTip(isTraining ? tr("Stop training (Esc)") : tr("Train and test with these settings (Ctrl+Return)"));
    train_->setEnabled(isTraining || data_.dataset());
    findBest_->setEnabled(!isTraining && data_.dataset());
}

RunRequest SidePanel::request() const {
    return makeRequest(method_->pipeline());
}

RunRequest SidePanel::makeRequest(PipelineConfig pipeline) const {
    const bool selectsSteps = getStrategies(findMethod(pipeline.method)).selector->selectsPreprocessing();
    // The search selects its own preprocessing and face detection, unless the user edited the steps.
    if (preprocessing_->isEdited() || !selectsSteps)
        pipeline.preprocess = preprocessing_->steps();
    for (const auto& [name, isChecked] : augment_->values())
        pipeline.augment.push_back(name);
    if (const auto noise = augmentNoise_->noise(field::augment))
        pipeline.augment.push_back(toText(*noise));
    const Strings steps = pipeline.preprocess.value_or(Strings{});
    if (steps.empty() ? selectsSteps : steps.front().ends_with(std::string(":") + autoValue))
        pipeline.network = network_;
    pipeline.seed = seed_->parameters()[setting::seed];
    return {data_.dataset(),
            data_.testSet(),
            std::move(pipeline),
            {split_->plan(), testNoise_->noise(field::noise), trainingNoise_->noise(field::noise)}};
}

void SidePanel::setNetwork(const std::string& name) {
    network_ = name;
    scheduleValidation();
}

void SidePanel::requestTraining() {
    isTrainingPending_ = true;
    isSearchPending_ = false;
    validateSettings();
}

void SidePanel::requestSearch() {
    isTrainingPending_ = isSearchPending_ = true;
    validateSettings();
}

void SidePanel::restore(const PipelineConfig& pipeline, const Protocol& protocol) {
    const Augmentation copies(pipeline.augment);
    method_->setPipeline(pipeline);
    preprocessing_->setSteps(pipeline.preprocess);
    augment_->setValues(
        {{"mirror", copies.hasMirror() ? "true" : "false"}, {"shift", copies.hasShift() ? "true" : "false"}});
    augmentNoise_->setNoise(copies.getNoises().empty() ? std::nullopt : std::optional(copies.getNoises().front()));
    seed_->setValues({{"seed", std::to_string(pipeline.seed)}});
    split_->setPlan(protocol.split);
    testNoise_->setNoise(protocol.testNoise);
    trainingNoise_->setNoise(protocol.trainingNoise);
}

void SidePanel::scheduleValidation() {
    isTrainingPending_ = false;
    validationJob_.cancel();
    debounceTimer_.start();
}

void SidePanel::validateSettings() {
    debounceTimer_.stop();
    const auto entered =
        tryInvoke([this] { return std::exchange(isSearchPending_, false) ? makeRequest({autoValue}) : request(); });
    if (!entered) {
        reportInvalidSetting(entered.error().what(), toQString(entered.error().getField()));
        return;
    }
    if (entered->pipeline.method == method_->method().id)
        emit settingsChanged(entered->pipeline, entered->protocol);
    if (!entered->dataset) {
        clearError();
        return;
    }
    // Generating the splits of a large dataset is too slow for the GUI thread.
    validationJob_.start(
        [requested = *entered](Monitor&) mutable {
            requested.plan = std::make_shared<const RunPlan>(
                planRun(*makeEvaluationDataset(requested), requested.pipeline, requested.protocol));
            return requested;
        },
        [this](const RunRequest& checked) {
            clearError();
            if (std::exchange(isTrainingPending_, false))
                trainer_.train(checked);
        });
}

void SidePanel::reportInvalidSetting(const QString& message, const QString& field) {
    // A missing command is reported only after Train is clicked.
    if (!isTrainingPending_ && method_->isCommandMissing()) {
        clearError();
        return;
    }
    if (!showError(message, field))
        showError(message, field::method);
    if (std::exchange(isTrainingPending_, false))
        scrollToError();
}

bool SidePanel::showError(const QString& message, const QString& field) {
    clearError();
    for (auto* section : findChildren<Section*>()) {
        errorLabel_ = section->showError(field.toStdString(), message);
        if (errorLabel_) {
            showErrorButton_->setToolTip(makePlainToolTip(message));
            showErrorButton_->show();
            return true;
        }
    }
    return false;
}

void SidePanel::scrollToError() {
    // The label's geometry is valid only after the pending layout pass.
    QTimer::singleShot(20, this, [this] {
        if (errorLabel_)
            scroll_->ensureWidgetVisible(errorLabel_, 0, 120);
    });
}

void SidePanel::clearError() {
    if (auto* label = qobject_cast<ErrorLabel*>(errorLabel_))
        label->setError({});
    errorLabel_ = nullptr;
    showErrorButton_->hide();
}

} // namespace facefactor
