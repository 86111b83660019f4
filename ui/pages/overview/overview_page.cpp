#include "ui/pages/overview/overview_page.h"

#include "core/data/prediction_task.h"
#include "core/estimators/decomposition/common/resolved_settings.h"
#include "core/estimators/kernels/kernel.h"
#include "core/experiment/predictions.h"
#include "core/io/files/qt_text.h"
#include "core/report/inspection/face_explanation.h"
#include "core/report/inspection/feature_map_parts.h"
#include "core/report/inspection/run_description.h"
#include "core/report/tables/class_tables.h"
#include "ui/document/document.h"
#include "ui/models/summaries.h"
#include "ui/pages/overview/run_overview.h"
#include "ui/plots/curve_plot.h"
#include "ui/widgets/image_grid.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QFrame>
#include <QMenu>
#include <QPushButton>

#include <algorithm>

namespace facefactor {
namespace {

constexpr const char* arrow = "  →";

/// The card's title replaces the caption.
CurveChart stripCaption(CurveChart chart) {
    chart.caption.clear();
    return chart;
}

CurveChart makeStageChart(const SolverStage& stage, int series) {
    return stripCaption(makeConvergenceChart({{"", series, {stage}}}, {.showsTerms = false}));
}

/// Keeps only the rank and the classifier's settings, which carry over between methods.
PipelineConfig replaceMethod(PipelineConfig pipeline, const Method& method) {
    pipeline.method = method.id;
    pipeline.preset = method.paperPreset ? pipeline.preset : std::nullopt;
    std::erase_if(pipeline.settings, [&](const auto& entry) {
        return !entry.first.starts_with("classifier.") &&
               !(entry.first == "rank" && std::ranges::contains(method.parameters, entry.first, &ParameterSpec::key));
    });
    return pipeline;
}

const ParameterSpec* findKernelSpec(const PipelineConfig& pipeline) {
    const ParameterSpecs& specs = findMethod(pipeline.method).parameters;
    const auto found = std::ranges::find(specs, setting::kernel.key, &ParameterSpec::key);
    return found == specs.end() ? nullptr : &*found;
}

/// The "auto" values of `model`, under the labels that the settings panel gives them; empty if there are none.
QString formatResolvedSettings(const Model& model) {
    const PipelineSpec& spec = model.pipeline.getSpec();
    const Settings& resolved = model.pipeline.getFitResult().resolvedSettings;
    QStringList parts;
    for (const ParameterSpec& parameter : spec.method->parameters + spec.classifier->parameters) {
        if (const auto found = resolved.find(parameter.key); found != resolved.end())
            parts << toQString(describeResolvedSettings({Settings{{parameter.label, found->second}}}));
    }
    return parts.empty() ? QString() : OverviewPage::tr("Auto became: %1").arg(parts.join(", "));
}

} // namespace

OverviewPage::OverviewPage(Document& document)
    : document_(document), accuracy_(makeHeadingLabel({}, 3)), accuracyCaption_(makeHintLabel()),
      baseline_(makeHeadingLabel({}, 1.9)), baselineCaption_(makeHintLabel()), note_(makePlainLabel()),
      method_(makeHeadingLabel({}, 1.15)), formula_(makePlainLabel()), sentence_(makeHintLabel()),
      classifierInput_(makePlainLabel()), resolvedSettings_(makeHintLabel()), finding_(makePlainLabel()),
      otherMethod_(new QPushButton(tr("Try another method"))), otherKernel_(new QPushButton(tr("Try another kernel"))),
      bases_(new ImageGrid(tr("Leading bases"))), misclassifications_(new ImageGrid(tr("Worst mistakes"), 2)),
      curve_(new CurvePlot), breakdown_(new CurvePlot) {
    accuracy_->setObjectName("overview accuracy");
    baseline_->setObjectName("overview baseline");
    note_->setObjectName("overview remark");
    finding_->setObjectName("overview finding");
    classifierInput_->setObjectName("classifier input");
    resolvedSettings_->setObjectName("resolved settings");
    resolvedSettings_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    misclassifications_->setToolTip(tr("Click a mistake to see why it got that name"));
    misclassifications_->setClickHandler(
        [this](int index) { emit explanationRequested(misclassifiedSamples_.at(index / 2)); });
    curve_->setAccessibleName(tr("Convergence"));
    breakdown_->setAccessibleName(tr("Accuracy by attribute"));
    baseline_->setForegroundRole(QPalette::PlaceholderText);
    auto* figures = new QGridLayout;
    figures->setHorizontalSpacing(24);
    figures->setVerticalSpacing(0);
    for (int index = 0; QLabel* label : {accuracy_, accuracyCaption_, baseline_, baselineCaption_}) {
        label->setWordWrap(false);
        figures->addWidget(label, index % 2, index / 2, Qt::AlignBottom);
        ++index;
    }
    figures->setColumnStretch(2, 1);

    curveCard_ = makeCard(tr("Convergence"), Part::Convergence, makeColumnLayout(nullptr, curve_));
    breakdownCard_ =
        makeCard(tr("Why it fails"), Part::Breakdown, makeColumnLayout(nullptr, finding_, Stretched{breakdown_}));
    misclassificationsCard_ =
        makeCard(tr("Worst mistakes"), Part::Misclassifications, makeColumnLayout(nullptr, misclassifications_));
    auto* top = makeRowLayout(
        nullptr, Stretched{makeCard(tr("Accuracy"), Part::Accuracy,
                                    makeColumnLayout(nullptr, figures, note_, classifierInput_, Spacer{1}))});
    top->addSpacing(8);
    top->addLayout(makeMethodColumn(), 1);
    makeColumnLayout(
        content(), top,
        Stretched{makeRowLayout(
            nullptr, Stretched{makeCard(tr("Bases"), Part::Bases, makeColumnLayout(nullptr, bases_)), 4},
            Stretched{curveCard_, 4}, Stretched{breakdownCard_, 5}, Stretched{misclassificationsCard_, 3})});

    basesLink_ = findChild<QPushButton*>("to bases");

    Trainer& trainer = document.trainer();
    connect(&document.runs(), &RunStore::currentChanged, this, &OverviewPage::refresh);
    connect(&document.data(), &OpenDataset::replaced, this, &OverviewPage::refresh);
    connect(&trainer.job(), &Job::runningChanged, this, &OverviewPage::refresh);
    connect(&trainer, &Trainer::basesChanged, this, [this](const BasisSnapshot& live) {
        bases_->setImages(
            renderLeadingBases(live.images, live.size, live.images.size() > 0 && live.images.minCoeff() < 0));
    });
    connect(&trainer, &Trainer::stagesChanged, this, [this](const std::vector<SolverStage>& stages) {
        if (!stages.empty())
            curve_->setChart(makeStageChart(stages.back(), document_.runs().lastNumber()));
    });
    refresh();
}

QWidget* OverviewPage::makeCard(const QString& title, Part part, QLayout* inside) {
    auto* link = new QPushButton(title + arrow);
    link->setObjectName("to " + title.toLower());
    link->setAccessibleName(title);
    link->setCursor(Qt::PointingHandCursor);
    link->setStyleSheet("QPushButton { border: 1px solid transparent; color: palette(link); font-weight: bold; "
                        "text-align: left; padding: 1px; }"
                        "QPushButton:focus, QPushButton:hover { border-bottom-color: palette(link); }");
    connect(link, &QPushButton::clicked, this, [this, part] { emit sectionActivated(part); });
    auto* card = new QFrame;
    card->setFrameShape(QFrame::StyledPanel);
    card->setBackgroundRole(QPalette::Base);
    card->setAutoFillBackground(true);
    makeColumnLayout(card, makeRowLayout(nullptr, link, Spacer{1}), Stretched{inside})->setContentsMargins(9, 5, 9, 7);
    return card;
}

QLayout* OverviewPage::makeMethodColumn() {
    formula_->setObjectName("formula");
    formula_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    QFont serif("DejaVu Serif");
    serif.setStyleHint(QFont::Serif);
    serif.setPointSizeF(1.25 * font().pointSizeF());
    formula_->setFont(serif);
    otherMethod_->setObjectName("other method");
    otherKernel_->setObjectName("other kernel");
    for (const auto& [button, list] :
         {std::pair(otherMethod_, &OverviewPage::listMethods), std::pair(otherKernel_, &OverviewPage::listKernels)}) {
        auto* menu = new QMenu(button);
        button->setMenu(menu);
        button->setToolTip(tr("Trains at once, with all else as in this run, and draws the two together"));
        connect(menu, &QMenu::aboutToShow, this, [this, menu, list] {
            menu->clear();
            (this->*list)(*menu);
        });
    }
    return makeColumnLayout(nullptr, method_, formula_, sentence_, resolvedSettings_, Spacer{1},
                            makeRowLayout(nullptr, otherMethod_, otherKernel_, Spacer{1}));
}

void OverviewPage::addVariantAction(QMenu& menu, const QString& text, const PipelineConfig& pipeline) {
    menu.addAction(text, this, [this, pipeline, protocol = document_.runs().current()->protocol] {
        RunStore& runs = document_.runs();
        if (runs.current())
            runs.setOverlaid(runs.currentRow(), true);
        emit variantRequested(pipeline, protocol);
    });
}

void OverviewPage::listMethods(QMenu& menu) {
    const PipelineConfig& current = document_.runs().current()->pipeline;
    std::string family;
    for (const Method& method : getMethods()) {
        if (acceptsCustomSettings(method) || method.id == current.method)
            continue;
        if (std::exchange(family, method.family) != method.family)
            menu.addSeparator();
        addVariantAction(menu, toQString(method.title), replaceMethod(current, method));
    }
}

void OverviewPage::listKernels(QMenu& menu) {
    const Run& run = *document_.runs().current();
    const ParameterSpec& spec = *findKernelSpec(run.pipeline);
    for (const std::string& kernel : spec.choices) {
        PipelineConfig variant = run.pipeline;
        variant.settings[spec.key] = kernel;
        if (kernel != run.model->pipeline.getSpec().parameters.getSettings().at(spec.key))
            addVariantAction(menu, toQString(kernel), variant);
    }
}

void OverviewPage::refresh() {
    const auto run = document_.runs().current();
    const bool isTraining = document_.trainer().isTraining();
    const bool canVary = run && run->dataset && !isTraining && document_.data().dataset();
    job_.cancel();
    otherMethod_->setVisible(canVary);
    otherKernel_->setVisible(canVary && findKernelSpec(run->pipeline) != nullptr);
    bases_->setImages({});
    misclassifications_->setImages({});
    breakdownCard_->hide();
    setEmptyMessage(run || isTraining ? QString()
                    : document_.data().dataset()
                        ? tr("Press Train, at the bottom left.\n\nIt learns the parts of these faces from some of the "
                             "images, and tests how well they name the others.")
                        : tr("Open a dataset, at the top right, and then press Train."));
    if (isTraining)
        showTraining();
    if (isTraining || !run)
        return;

    const Model& model = *run->model;
    const PlottedRun plotted = document_.runs().plottedRuns().front();
    showHeadline(*run);
    method_->setText(model.record.search ? tr("What Find best chose")
                                         : toQString(model.pipeline.getSpec().method->title));
    formula_->setText(model.record.search ? QString() : toQString(getObjectiveFormula(model.pipeline.getSpec())));
    formula_->setVisible(!formula_->text().isEmpty());
    sentence_->setText(toQString(model.record.search ? describePipeline(model.pipeline.getSpec())
                                                     : model.pipeline.getSpec().method->summary) +
                       (formula_->text().contains("WH")
                            ? tr(" X holds the faces, W the bases, and H each face's share of each basis.")
                            : QString()));
    classifierInput_->setText(toQString(describeClassifierInput(model)));
    resolvedSettings_->setText(formatResolvedSettings(model));
    for (QLabel* label : {classifierInput_, resolvedSettings_})
        label->setVisible(!label->text().isEmpty());
    const Index bases = model.pipeline.getFitResult().bases.images.cols();
    basesLink_->setText((hasFeatureMaps(model) ? tr("The parts that the network sees")
                         : bases > 1           ? tr("%1 bases").arg(bases)
                                               : tr("Bases")) +
                        arrow);
    curveCard_->setVisible(!model.pipeline.getFitResult().stages.empty());
    if (!model.pipeline.getFitResult().stages.empty())
        curve_->setChart(makeStageChart(model.pipeline.getFitResult().stages[model.pipeline.getFitResult().mainStage],
                                        plotted.series));
    misclassificationsCard_->setVisible(!run->summary.cmc.empty() && run->dataset);
    job_.start([plotted](Monitor&) { return computeRunOverview(plotted); },
               [this, caption = toQString(model.pipeline.getFitResult().bases.caption)](RunOverview overview) {
                   bases_->setImages(std::move(overview.bases), caption);
                   misclassifications_->setImages(std::move(overview.misclassifications),
                                                  tr("None in the first split."));
                   misclassifiedSamples_ = std::move(overview.misclassifiedSamples);
                   breakdownCard_->setVisible(!overview.finding.isEmpty());
                   finding_->setText(overview.finding);
                   breakdown_->setChart(stripCaption(std::move(overview.breakdown)));
               });
}

void OverviewPage::showTraining() {
    for (QLabel* label : {baseline_, baselineCaption_, note_, formula_, sentence_, classifierInput_, resolvedSettings_})
        label->clear();
    accuracy_->setText("…");
    accuracyCaption_->setText(tr("The test follows the training."));
    method_->setText(tr("Training…"));
    basesLink_->setText(tr("Bases") + arrow);
    curve_->setChart({});
    curveCard_->show();
}

void OverviewPage::showHeadline(const Run& run) {
    const auto [mean, deviation] = run.summary.accuracy;
    const bool isTested = !run.summary.cmc.empty();
    accuracy_->setText(isTested ? tr("%1%").arg(100 * mean, 0, 'f', 1) : "–");
    accuracyCaption_->setText(
        run.splits.empty() ? tr("A model alone holds no test results.")
        : !isTested        ? tr("Nothing was tested.")
        : run.splits.size() > 1
            ? tr("of test images right, ± %1 over %2 splits").arg(100 * deviation, 0, 'f', 1).arg(run.splits.size())
            : tr("of test images right"));
    baseline_->setText(formatBaseline(run));
    baselineCaption_->setText(baseline_->text().isEmpty() ? QString() : tr("with pixels alone"));
    const auto& open = document_.data().dataset();
    const QString datasetNote =
        open && open->name != run.model->record.datasetName
            ? tr("This run is of %1, not of the open dataset. ").arg(toQString(run.model->record.datasetName))
            : QString();
    const std::string target = getTargetAttribute(run.protocol.split);
    const QString targetNote =
        isTested && !target.empty()
            ? tr("Predicting %1: %2. ")
                  .arg(toQString(target),
                       toQString(describeClassificationMetrics(summarizePredictions(run.splits).metrics)))
            : QString();
    note_->setText(datasetNote + targetNote + (isTested ? describeDifference() : describeExpectedTpir(run)));
}

QString OverviewPage::describeDifference() const {
    const RunStore& runs = document_.runs();
    if (runs.currentRow() < 1)
        return {};
    const RunEntry& earlier = runs.entries()[runs.currentRow() - 1];
    const Run& before = *earlier.run;
    const Run& now = *runs.current();
    if (now.summary.cmc.empty() || before.summary.cmc.empty() ||
        now.model->record.datasetFingerprint != before.model->record.datasetFingerprint)
        return {};
    const double points = 100 * (now.summary.accuracy.mean - before.summary.accuracy.mean);
    QString summary = std::abs(points) < 0.05
                          ? tr("The same as run %1").arg(earlier.number)
                          : (points > 0 ? tr("%1 points above run %2") : tr("%1 points below run %2"))
                                .arg(std::abs(points), 0, 'f', 1)
                                .arg(earlier.number);
    const bool isWithinDeviation =
        std::abs(points) >= 0.05 && std::abs(points) < 100 * now.summary.accuracy.standardDeviation;
    summary += isWithinDeviation ? tr(", less than the splits differ.") : ".";
    const Strings changes = describeDifferences(listRunProperties(before), listRunProperties(now));
    if (changes.size() == 1)
        return summary + ' ' + toQString(changes.front()) + '.';
    return now.protocol == before.protocol ? summary : tr("%1 The two differ in their split or noise.").arg(summary);
}

} // namespace facefactor
