#include "ui/pages/bases/stability_view.h"

#include "core/data/image_operations.h"
#include "core/io/files/qt_text.h"
#include "core/report/figures/survey_figures.h"
#include "core/report/tables/survey_tables.h"
#include "ui/pages/bases/basis_rendering.h"
#include "ui/pages/bases/scored_basis_view.h"
#include "ui/widgets/image_grid.h"
#include "ui/widgets/job_bar.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/table_export_button.h"

#include <QPushButton>
#include <QSpinBox>

namespace facefactor {

StabilityView::StabilityView(SaveQueue& saves)
    : restartCount_(new QSpinBox), start_(new QPushButton(tr("Run restarts"))),
      export_(
          makeTableExportButton(tr("Export table…"), "stability", saves,
                                [this] { return [shown = result_] { return makeStabilityTable(shown->stability); }; })),
      summary_(makePlainLabel()), bases_(new ScoredBasisView(tr("Stability of the bases"))),
      matches_(new ImageGrid(tr("The selected basis in each restart"))) {
    restartCount_->setObjectName("restart count");
    restartCount_->setAccessibleName(tr("Restarts"));
    restartCount_->setRange(1, maxRestartCount);
    restartCount_->setValue(defaultRestartCount);
    QLabel* label = makePlainLabel(tr("Restarts"));
    label->setBuddy(restartCount_);
    start_->setObjectName("run restarts");
    summary_->setObjectName("stability summary");
    matches_->setFixedHeight(112);
    makeColumnLayout(
        this,
        makeRowLayout(nullptr, label, restartCount_, start_, Spacer{1}, new JobBar(job_, tr("Restarting")), export_),
        summary_, Stretched{bases_}, matches_);

    connect(start_, &QPushButton::clicked, this, &StabilityView::startRestarts);
    connect(bases_, &LazyTileView::rowSelected, this, &StabilityView::showMatches);
    connect(&job_, &Job::failed, summary_, &QLabel::setText);
    showResult();
}

void StabilityView::setRun(std::shared_ptr<const Run> run) {
    if (run == run_)
        return;
    run_ = std::move(run);
    job_.cancel();
    result_.reset();
    showResult();
}

void StabilityView::startRestarts() {
    job_.start(
        [run = run_, count = restartCount_->value()](Monitor& monitor) {
            return std::make_shared<const RunStability>(measureStability(*run, count, monitor));
        },
        [this](std::shared_ptr<const RunStability> result) {
            result_ = std::move(result);
            showResult();
        });
}

void StabilityView::showResult() {
    start_->setEnabled(run_ != nullptr);
    export_->setEnabled(result_ != nullptr);
    matches_->setVisible(result_ != nullptr);
    if (!result_) {
        summary_->setText(tr("Trains again on the same images from random starts, and scores each basis by its mean "
                             "correlation with its matches. A real part returns every time; an accident does not."));
        bases_->setBases(nullptr, {}, {});
        return;
    }
    summary_->setText(toQString(describeStability(result_->stability.scores)));
    bases_->setBases({result_, &result_->bases}, result_->basisSize, result_->stability.scores);
    bases_->setSelectedRow(0);
    showMatches(0);
}

void StabilityView::showMatches(int row) {
    constexpr std::size_t maxShownCount = 12;
    if (!result_ || row < 0) {
        matches_->setImages({}, tr("Select a basis to see its match in each restart."));
        return;
    }
    const auto render = [this](const BasisImages& bases, int basis) {
        return renderBasis(reshapeToImage(bases.images.col(basis), result_->basisSize), bases.isSigned);
    };
    const int basis = bases_->basisAt(row);
    std::vector<CaptionedImage> images{{render(result_->bases, basis), tr("Basis %1").arg(basis + 1)}};
    for (std::size_t i = 0; i < std::min(result_->restarts.size(), maxShownCount); ++i) {
        const BasisMatching& matching = result_->stability.matchings[i];
        if (matching.indices[basis] != unmatched)
            images.push_back({render(result_->restarts[i].bases, matching.indices[basis]),
                              tr("r = %1").arg(matching.correlations(basis), 0, 'f', 2)});
    }
    matches_->setImages(std::move(images));
}

} // namespace facefactor
