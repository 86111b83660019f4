#include "ui/pages/convergence/convergence_page.h"

#include "core/io/files/qt_text.h"
#include "ui/document/document.h"
#include "ui/plots/curve_plot.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QCheckBox>
#include <QComboBox>

#include <algorithm>

namespace facefactor {
namespace {

QString describeStopReason(const SolverStage& stage) {
    const QString reason = stage.stopReason == StopReason::Converged ? ConvergencePage::tr("converged")
                           : stage.stopReason == StopReason::TargetReached
                               ? ConvergencePage::tr("reached the target error")
                               : ConvergencePage::tr("reached the iteration limit");
    return ConvergencePage::tr("%1: %2 after %3")
        .arg(toQString(stage.name), reason,
             toQString(formatCount(std::ssize(stage.records), "iteration", "iterations")));
}

} // namespace

ConvergencePage::ConvergencePage(Document& document)
    : xAxis_(new QComboBox), scale_(new QComboBox), terms_(new QCheckBox(tr("Fit and penalty"))),
      note_(makeHintLabel()), plot_(new CurvePlot) {
    xAxis_->setObjectName("x axis");
    xAxis_->setAccessibleName(tr("Horizontal axis"));
    xAxis_->addItems({tr("By iteration"), tr("By seconds")});
    scale_->setObjectName("scale");
    scale_->setAccessibleName(tr("Vertical scale"));
    scale_->addItems({tr("Log scale"), tr("Linear scale")});
    terms_->setToolTip(tr("Draw the two terms of the objective as curves of their own"));
    terms_->setChecked(true);
    plot_->setAccessibleName(tr("Convergence curves"));

    auto* controls = makeRowLayout(nullptr, xAxis_, scale_, terms_, Spacer{});
    makeColumnLayout(content(), controls, Stretched{plot_}, note_);
    connect(xAxis_, &QComboBox::currentIndexChanged, this, &ConvergencePage::refresh);
    connect(scale_, &QComboBox::currentIndexChanged, this, &ConvergencePage::refresh);
    connect(terms_, &QCheckBox::toggled, this, &ConvergencePage::refresh);

    const RunStore& runs = document.runs();
    Trainer& trainer = document.trainer();
    const auto showRuns = [this, &runs, &trainer] { setRuns(runs.plottedRuns(!trainer.isTraining())); };
    connect(&runs, &RunStore::currentChanged, this, showRuns);
    connect(&runs, &RunStore::entryChanged, this, showRuns);
    connect(&trainer.job(), &Job::runningChanged, this, showRuns);
    connect(&trainer, &Trainer::stagesChanged, this,
            [this, &runs](const std::vector<SolverStage>& stages) { showLive(stages, runs.lastNumber()); });
    showRuns();
}

void ConvergencePage::setRuns(const std::vector<PlottedRun>& runs) {
    trainings_ = collectTrainingCurves(runs);
    isLive_ = false;
    refresh();
}

void ConvergencePage::showLive(const std::vector<SolverStage>& stages, int series) {
    isLive_ = true;
    trainings_ = {{tr("Training").toStdString(), series, stages}};
    refresh();
}

void ConvergencePage::refresh() {
    const ConvergenceChartOptions view{xAxis_->currentIndex() == 1, scale_->currentIndex() == 0, terms_->isChecked()};
    CurveChart chart = makeConvergenceChart(trainings_, view);
    QStringList stopReasons;
    bool hasPenalty = false;
    for (const TrainingCurves& training : trainings_) {
        for (const SolverStage& stage : training.stages) {
            hasPenalty = hasPenalty || hasPenaltyTerm(stage);
            if (trainings_.size() == 1 && !isLive_ && training.hasStopReasons)
                stopReasons << describeStopReason(stage);
        }
    }
    note_->setText(view.prefersLogScale && !chart.y.isLogarithmic
                       ? tr("The scale is linear, since a curve is negative or zero.")
                       : stopReasons.join("  ·  "));
    terms_->setEnabled(hasPenalty && trainings_.size() == 1);
    setEmptyMessage(trainings_.empty()      ? tr("Press Train to watch the objective fall.")
                    : !chart.curves.empty() ? QString()
                    : std::ranges::all_of(trainings_, &TrainingCurves::hasStopReasons)
                        ? tr("This method is solved in one step, so it has no curve.")
                        : tr("A curve needs 'objective' from your method, and 'seconds' to plot it by seconds."));
    plot_->setChart(std::move(chart));
}

} // namespace facefactor
