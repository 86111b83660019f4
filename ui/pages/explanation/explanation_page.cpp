#include "ui/pages/explanation/explanation_page.h"

#include "core/estimators/metrics/confusion_matrix.h"
#include "core/experiment/planning/method_catalog.h"
#include "core/experiment/sweep/cell_queries.h"
#include "core/io/files/qt_text.h"
#include "core/report/figures/run_figures.h"
#include "ui/document/document.h"
#include "ui/pages/explanation/code_bars_view.h"
#include "ui/plots/figure_provider.h"
#include "ui/widgets/image_grid.h"
#include "ui/widgets/job_bar.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QFrame>
#include <QPushButton>

#include <algorithm>

namespace facefactor {
namespace {

std::shared_ptr<const NearestSampleFinder> makeSplitFinder(const std::shared_ptr<const Run>& run, int splitIndex) {
    return std::make_shared<const NearestSampleFinder>(run, splitIndex,
                                                       std::make_shared<PreprocessingCache>(run->dataset));
}

Indices sortTestSamples(const SplitResult& result) {
    Indices samples;
    for (const int probe : sortProbesByMargin(result))
        samples.push_back(result.split.test[probe]);
    for (std::size_t probe = 0; probe < result.split.test.size(); ++probe) {
        if (result.scores.trueLabels[probe] < 0)
            samples.push_back(result.split.test[probe]);
    }
    return samples;
}

/// The index of the first split that took `sample` for `predictedPerson`. Throws an Error if there is none.
int findSplitWithPrediction(const std::vector<SplitResult>& splits, int sample, int predictedPerson) {
    for (int index = 0; index < std::ssize(splits); ++index) {
        const SplitResult& result = splits[index];
        const auto probe = std::ranges::find(result.split.test, sample) - result.split.test.begin();
        if (probe < std::ssize(result.split.test) &&
            result.people[predictClass(result.scores, probe)] == predictedPerson)
            return index;
    }
    throw Error(ExplanationPage::tr("No split of this cell has that result.").toStdString());
}

std::vector<CaptionedImage> listCaptionedImages(const ImageBlock& block) {
    std::vector<CaptionedImage> images;
    images.reserve(block.images.size());
    for (int i = 0; i < std::ssize(block.images); ++i)
        images.push_back({block.images[i], block.captions.value(i)});
    return images;
}

} // namespace

ExplanationPage::ExplanationPage(Document& document)
    : headline_(makeHeadingLabel({}, 1.4)), summary_(makePlainLabel()), source_(makeHintLabel()),
      previous_(new QPushButton(tr("Previous"))), next_(new QPushButton(tr("Next"))),
      face_(new ImageGrid(tr("The explained face"))), codes_(new CodeBarsView),
      evidence_(new ImageGrid(tr("What decided"))), nearest_(new ImageGrid(tr("Nearest training images"))),
      faceCard_(makeCard(face_)), codesCard_(makeCard(codes_)), evidenceCard_(makeCard(evidence_)),
      nearestCard_(makeCard(nearest_)) {
    source_->setObjectName("explained source");
    source_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    previous_->setObjectName("previous face");
    next_->setObjectName("next face");
    previous_->setToolTip(tr("The test faces are ordered by margin, the worst mistake first"));
    next_->setToolTip(previous_->toolTip());
    evidenceCard_.frame->setToolTip(tr("A basis's number is how much the predicted person's lead would fall if this "
                                       "face lay halfway between the two people in that feature"));
    auto* jobBar = new JobBar(job_, tr("Explaining"));
    makeColumnLayout(
        content(), makeRowLayout(nullptr, Stretched{headline_}, Stretched{source_}, jobBar, previous_, next_), summary_,
        Stretched{makeRowLayout(nullptr, Stretched{faceCard_.frame, 5}, Stretched{codesCard_.frame, 6}), 3},
        Stretched{makeRowLayout(nullptr, Stretched{evidenceCard_.frame}, Stretched{nearestCard_.frame}), 2});
    content()->setAccessibleName(tr("Why this name"));
    new FigureProvider(content(), [this] { return FigureProvider::makeConstantFactory(sheet_); });

    connect(previous_, &QPushButton::clicked, this, [this] { moveCursor(-1); });
    connect(next_, &QPushButton::clicked, this, [this] { moveCursor(1); });
    connect(&job_, &Job::runningChanged, source_, &QWidget::setHidden);
    connect(&job_, &Job::failed, this, [this](const QString& message) {
        showSheet({}, {});
        setEmptyMessage(message);
    });
    const RunStore& runs = document.runs();
    connect(&runs, &RunStore::currentChanged, this, [this, &runs] { setRun(runs.current()); });
    setRun(nullptr);
}

ExplanationPage::Card ExplanationPage::makeCard(QWidget* view) {
    auto* frame = new QFrame;
    frame->setFrameShape(QFrame::StyledPanel);
    frame->setBackgroundRole(QPalette::Base);
    frame->setAutoFillBackground(true);
    QLabel* title = makeHeadingLabel();
    makeColumnLayout(frame, title, Stretched{view})->setContentsMargins(9, 5, 9, 5);
    return {title, frame};
}

void ExplanationPage::setRun(std::shared_ptr<const Run> run) {
    const bool hasTestFaces = run && run->dataset && !run->splits.empty() && !run->splits.front().split.test.empty();
    run_ = hasTestFaces ? std::move(run) : nullptr;
    job_.cancel();
    cursor_ = {};
    showSheet({}, {});
    setEmptyMessage(run_ ? QString()
                         : tr("This page follows one face from its image to its name.\n\nTrain with test images, or "
                              "open a photo under Recognise and press Why this name?"));
    if (run_ && isVisible())
        explainTestSample(0, std::nullopt);
}

void ExplanationPage::showEvent(QShowEvent* /*event*/) {
    if (run_ && sheet_.headline.isEmpty() && !job_.isRunning())
        explainTestSample(0, std::nullopt);
}

void ExplanationPage::showTestSample(int splitIndex, int sample) {
    showSheet({}, {});
    if (run_)
        explainTestSample(splitIndex, sample);
}

void ExplanationPage::showProbe(std::shared_ptr<const Model> model, NamedFace probe, const QString& decision) {
    explainOtherFace(tr("The face from Recognise"),
                     [model = std::move(model), probe = std::move(probe), decision](Monitor&) {
                         ExplanationSheet sheet = makeExplanationSheet(*model, probe);
                         sheet.summary += ' ' + decision;
                         return sheet;
                     });
}

void ExplanationPage::showCellSample(const SweepResults& sweep, int cell, int sample, int predictedPerson) {
    explainOtherFace(tr("From Compare: %1").arg(toQString(formatCellTitle(sweep, cell))),
                     [sweep, cell, sample, predictedPerson](Monitor& monitor) {
                         // Checked first, so that the command of an external method does not run.
                         if (const Method& method = findMethod(sweep.cells[cell].pipeline.method);
                             !getStrategies(method).selector->selectsMethod())
                             requireExplainable(method);
                         const auto run = std::make_shared<const Run>(makeRunFromCell(sweep, cell, monitor));
                         const int splitIndex = findSplitWithPrediction(run->splits, sample, predictedPerson);
                         return makeExplanationSheet(*makeSplitFinder(run, splitIndex), sample, monitor);
                     });
    cellProvenance_ = describeProvenance(sweep, cell);
}

void ExplanationPage::explainTestSample(int splitIndex, std::optional<int> sample) {
    setEmptyMessage({});
    if (!cursor_.finder || cursor_.splitIndex != splitIndex)
        cursor_ = {makeSplitFinder(run_, splitIndex), splitIndex};
    job_.start(
        [cursor = cursor_, sample](Monitor& monitor) mutable {
            if (cursor.samples.empty())
                cursor.samples = sortTestSamples(cursor.finder->getRun().splits[cursor.splitIndex]);
            const int shown = sample.value_or(cursor.samples.front());
            cursor.position = static_cast<int>(std::ranges::find(cursor.samples, shown) - cursor.samples.begin());
            return std::pair(makeExplanationSheet(*cursor.finder, shown, monitor), cursor);
        },
        [this](std::pair<ExplanationSheet, TestCursor> result) {
            cursor_ = std::move(result.second);
            cellProvenance_.clear();
            showSheet(std::move(result.first), tr("Split %1, test face %2 of %3, worst first")
                                                   .arg(cursor_.splitIndex + 1)
                                                   .arg(cursor_.position + 1)
                                                   .arg(cursor_.samples.size()));
        });
}

void ExplanationPage::explainOtherFace(const QString& source, std::function<ExplanationSheet(Monitor&)> explain) {
    cursor_.position = -1;
    cellProvenance_.clear();
    showSheet({}, {});
    setEmptyMessage({});
    job_.start(std::move(explain), [this, source](ExplanationSheet sheet) { showSheet(std::move(sheet), source); });
}

void ExplanationPage::moveCursor(int offset) {
    const auto count = static_cast<int>(cursor_.samples.size());
    if (cursor_.position < 0) {
        explainTestSample(cursor_.splitIndex, std::nullopt);
        return;
    }
    // Moved now, so that repeated clicks add up while a job runs.
    cursor_.position = (cursor_.position + offset + count) % count;
    explainTestSample(cursor_.splitIndex, cursor_.samples[cursor_.position]);
}

void ExplanationPage::showSheet(ExplanationSheet sheet, const QString& source) {
    sheet_ = std::move(sheet);
    headline_->setText(sheet_.headline);
    summary_->setText(sheet_.summary);
    source_->setText(source);
    previous_->setVisible(run_ != nullptr);
    next_->setVisible(run_ != nullptr);
    faceCard_.title->setText(sheet_.face.title);
    face_->setImages(listCaptionedImages(sheet_.face));
    codesCard_.title->setText(sheet_.codes.title);
    codes_->setBars(sheet_.codes);
    evidenceCard_.title->setText(sheet_.evidence.title);
    evidence_->setImages(listCaptionedImages(sheet_.evidence));
    nearestCard_.title->setText(sheet_.nearest.title);
    nearest_->setImages(listCaptionedImages(sheet_.nearest));
}

} // namespace facefactor
