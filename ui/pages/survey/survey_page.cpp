#include "ui/pages/survey/survey_page.h"

#include "core/base/try_invoke.h"
#include "core/io/files/qt_text.h"
#include "core/report/charts/survey_charts.h"
#include "core/report/figures/survey_figures.h"
#include "core/report/tables/survey_tables.h"
#include "ui/document/document.h"
#include "ui/pages/bases/scored_basis_view.h"
#include "ui/plots/curve_plot.h"
#include "ui/plots/person_heat_map.h"
#include "ui/widgets/job_bar.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/stack.h"
#include "ui/widgets/table_export_button.h"

#include <QComboBox>
#include <QLineEdit>
#include <QPushButton>
#include <QSpinBox>
#include <QTabBar>

#include <algorithm>

namespace facefactor {

SurveyPage::SurveyPage(Document& document, std::function<RunRequest()> getRequest)
    : getRequest_(std::move(getRequest)), key_(new QComboBox), values_(new QLineEdit), restartCount_(new QSpinBox),
      criterion_(new QComboBox), start_(new QPushButton(tr("Survey"))), stack_(new Stack), message_(makeHintLabel()),
      suggestion_(makeHeadingLabel()), warnings_(makeHintLabel()), use_(new QPushButton),
      plots_{new CurvePlot, new CurvePlot, new CurvePlot}, valueTabs_(new QTabBar),
      bases_(new ScoredBasisView(tr("Bases at the selected value"))), basesCaption_(makeHintLabel()),
      consensus_(new PersonHeatMap), consensusCaption_(makeHintLabel()) {
    message_->setObjectName("survey message");
    message_->setAlignment(Qt::AlignCenter);
    message_->setMargin(24);
    stack_->addWidget(message_);
    stack_->addWidget(makeResultView(document));
    makeColumnLayout(this, makeControls(), new JobBar(job_, tr("Surveying")), Stretched{stack_});

    const auto reset = [this, &document] {
        job_.cancel();
        result_.reset();
        start_->setEnabled(document.data().dataset() != nullptr);
        showMessage(tr("Survey fits the method at each rank on the training images alone, and suggests one.\n"
                       "It measures the error on held-out pixels, the stability of the bases over restarts and, with "
                       "labels, the cross-validated accuracy."));
    };
    connect(&document.data(), &OpenDataset::replaced, this, reset);
    connect(&document.experiment(), &OpenExperiment::experimentReplaced, this, [this, &document] {
        if (const std::optional<SurveyOptions>& options = document.experiment().survey())
            setOptions(*options);
    });
    connect(start_, &QPushButton::clicked, this, &SurveyPage::startSurvey);
    connect(values_, &QLineEdit::returnPressed, start_, &QPushButton::click);
    // A range for one setting rarely suits another.
    connect(key_, &QComboBox::activated, values_, &QLineEdit::clear);
    connect(&job_, &Job::failed, this, &SurveyPage::showMessage);
    connect(valueTabs_, &QTabBar::currentChanged, this, &SurveyPage::showSelectedValue);
    connect(use_, &QPushButton::clicked, this, &SurveyPage::requestSelectedValue);
    setPipeline({});
    reset();
}

QLayout* SurveyPage::makeControls() {
    values_->setPlaceholderText(tr("automatic, or 5:60:5"));
    restartCount_->setRange(2, maxRestartCount);
    restartCount_->setValue(defaultRestartCount);
    criterion_->addItems({tr("Automatic"), tr("Accuracy"), tr("Held-out error"), tr("Stability"), tr("Cophenetic")});
    key_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    key_->setMinimumContentsLength(9);
    start_->setObjectName("start survey");

    auto* row = new QHBoxLayout;
    const auto addControl = [row](const QString& name, const char* id, QWidget* control, const QString& toolTip) {
        QLabel* label = makePlainLabel(name);
        label->setWordWrap(false);
        label->setBuddy(control);
        control->setObjectName(id);
        control->setAccessibleName(name);
        control->setToolTip(toolTip);
        row->addWidget(label);
        row->addWidget(control);
    };
    addControl(tr("Vary"), "survey key", key_, tr("The other settings come from the panel."));
    addControl(tr("Values"), "survey values", values_,
               tr("Numbers and ranges, with commas between them. 5:60:5 adds 5, and 0.01:100:x10 multiplies by 10."));
    addControl(tr("Restarts"), "survey restarts", restartCount_, tr("Random starts for each value."));
    addControl(tr("Suggest by"), "survey criterion", criterion_,
               tr("Automatic is the accuracy with labels, and otherwise the held-out error."));
    row->addWidget(start_);
    return row;
}

QWidget* SurveyPage::makeResultView(Document& document) {
    const std::array names{tr("Held-out error"), tr("Cross-validated accuracy"), tr("Stability and sparseness")};
    auto* charts = new QHBoxLayout;
    for (std::size_t i = 0; i < plots_.size(); ++i) {
        plots_.at(i)->setAccessibleName(names.at(i));
        // The last chart has a legend.
        charts->addWidget(plots_.at(i), i + 1 == plots_.size() ? 3 : 2);
        connect(plots_.at(i), &CurvePlot::pointClicked, this, &SurveyPage::selectNearestValue);
    }
    valueTabs_->setObjectName("surveyed values");
    valueTabs_->setAccessibleName(tr("Surveyed values"));
    valueTabs_->setExpanding(false);
    valueTabs_->setDrawBase(false);
    suggestion_->setObjectName("survey suggestion");
    use_->setObjectName("use surveyed value");
    use_->setToolTip(tr("Puts this value into the settings, and trains."));
    consensus_->setFixedWidth(280);
    consensusCaption_->setFixedWidth(280);
    consensusCaption_->setAlignment(Qt::AlignHCenter | Qt::AlignTop);
    consensusCaption_->setToolTip(
        tr("For each pair of training images, the fraction of the restarts in which they have "
           "the same dominant basis. Sharp blocks mean a stable clustering."));
    basesCaption_->setAlignment(Qt::AlignTop);
    QPushButton* exportButton = makeTableExportButton(tr("Export table…"), "survey", document.getSaveQueue(), [this] {
        return [shown = result_] { return makeSurveyTable(shown->survey); };
    });

    auto* view = new QWidget;
    makeColumnLayout(view, makeRowLayout(nullptr, Stretched{suggestion_}, exportButton), warnings_,
                     Stretched{charts, 4}, makeRowLayout(nullptr, Stretched{valueTabs_}, use_),
                     Stretched{makeRowLayout(nullptr, Stretched{bases_}, consensus_), 5},
                     makeRowLayout(nullptr, Stretched{basesCaption_}, consensusCaption_))
        ->setContentsMargins({});
    return view;
}

void SurveyPage::setPipeline(const PipelineConfig& pipeline) {
    const auto spec = tryInvoke([&] { return parsePipeline(pipeline); });
    if (!spec)
        return;
    const QVariant current = key_->currentData();
    key_->clear();
    for (const std::string& key : listSurveyKeys(*spec->method, spec->parameters)) {
        const ParameterSpec& parameter = *std::ranges::find(spec->method->parameters, key, &ParameterSpec::key);
        if (!parameter.isAdvanced)
            key_->addItem(toQString(parameter.label), toQString(key));
    }
    key_->setCurrentIndex(std::max(key_->findData(current), 0));
}

void SurveyPage::setOptions(const SurveyOptions& options) {
    const int index = key_->findData(toQString(options.key));
    if (index < 0)
        return;
    key_->setCurrentIndex(index);
    values_->setText(toQString(joinText(options.values, ", ")));
    restartCount_->setValue(options.restartCount);
    criterion_->setCurrentIndex(options.criterion ? static_cast<int>(*options.criterion) + 1 : 0);
}

void SurveyPage::startSurvey() {
    const auto request = tryInvoke(getRequest_);
    if (!request) {
        showMessage(request.error().what());
        return;
    }
    SurveyOptions options{key_->count() > 0 ? key_->currentData().toString().toStdString() : "rank",
                          splitText(values_->text().toStdString(), ','), restartCount_->value()};
    std::erase(options.values, "");
    if (criterion_->currentIndex() > 0)
        options.criterion = static_cast<SurveyCriterion>(criterion_->currentIndex() - 1);
    job_.start(
        [requested = *request, options](Monitor& monitor) {
            return std::make_shared<const PipelineSurvey>(surveyPipeline(
                makeEvaluationDataset(requested), requested.pipeline, requested.protocol, options, monitor));
        },
        [this](std::shared_ptr<const PipelineSurvey> result) {
            result_ = std::move(result);
            showResult();
        });
}

void SurveyPage::showMessage(const QString& message) {
    message_->setText(message);
    stack_->setCurrentWidget(message_);
}

void SurveyPage::showResult() {
    const Survey& survey = result_->survey;
    suggestion_->setText(tr("%1 (%2, %3)")
                             .arg(toQString(describeSuggestion(survey)),
                                  toQString(findMethod(result_->pipeline.method).title),
                                  toQString(formatCount(result_->imageCount, "training image", "training images"))));
    warnings_->setText(toQString(joinText(result_->warnings, " ")));
    warnings_->setVisible(!result_->warnings.empty());
    {
        const QSignalBlocker blocker(valueTabs_);
        while (valueTabs_->count() > 0)
            valueTabs_->removeTab(0);
        for (const SurveyPoint& point : survey.points)
            valueTabs_->addTab(toQString(toText(point.value)) + (&point == &survey.getSuggestedPoint() ? " ★" : ""));
        valueTabs_->setTabToolTip(survey.suggestedIndex, tr("The suggested value"));
        valueTabs_->setCurrentIndex(survey.suggestedIndex);
    }
    stack_->setCurrentIndex(1);
    // A tab bar that was filled while hidden keeps its empty size hint.
    valueTabs_->updateGeometry();
    showSelectedValue();
}

void SurveyPage::showSelectedValue() {
    const Survey& survey = result_->survey;
    const int index = valueTabs_->currentIndex();
    const SurveyPoint& point = survey.points[index];
    const std::array charts{makeHeldOutErrorChart(survey, index), makeSurveyAccuracyChart(survey, index),
                            makeSurveyStabilityChart(survey, index)};
    for (std::size_t i = 0; i < plots_.size(); ++i) {
        plots_.at(i)->setChart(charts.at(i));
        plots_.at(i)->setVisible(!charts.at(i).curves.empty());
    }
    use_->setText(tr("Train with %1 %2").arg(toQString(survey.key), toQString(toText(point.value))));
    bases_->setBases({result_, &point.bases}, result_->basisSize, point.basisScores);
    basesCaption_->setText(toQString(describeStability(point.basisScores)));
    const Matrix& consensus = point.consensus.values;
    consensus_->setVisible(consensus.size() > 0);
    consensusCaption_->setVisible(consensus.size() > 0);
    if (consensus.size() > 0)
        consensus_->setMatrix(consensus, QStringList(consensus.rows(), QString()));
    consensusCaption_->setText(
        tr("Consensus; cophenetic correlation %1").arg(point.consensus.copheneticCorrelation, 0, 'f', 2));
}

void SurveyPage::selectNearestValue(double value) {
    const std::vector<SurveyPoint>& points = result_->survey.points;
    const auto nearest =
        std::ranges::min_element(points, {}, [&](const SurveyPoint& point) { return std::abs(point.value - value); });
    valueTabs_->setCurrentIndex(static_cast<int>(nearest - points.begin()));
}

void SurveyPage::requestSelectedValue() {
    PipelineConfig pipeline = result_->pipeline;
    pipeline.settings[result_->survey.key] = toText(result_->survey.points[valueTabs_->currentIndex()].value);
    emit variantRequested(pipeline, result_->protocol);
}

} // namespace facefactor
