#include "ui/pages/bases/basis_pane.h"

#include "core/data/image_operations.h"
#include "ui/jobs/job.h"
#include "ui/pages/bases/basis_rendering.h"
#include "ui/pages/bases/lazy_tile_view.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

namespace facefactor {
namespace {

struct TileFitOptions {
    /// The smallest tile width, in pixels, that is accepted in order to show all bases without scrolling.
    int minFittedWidth = 46;
    /// The minimum tile width, in pixels, once the grid has to scroll.
    int scrollingWidth = 56;
};
constexpr TileFitOptions tileFitOptions;

QString formatScorePercent(float fraction) {
    return BasisPane::tr("%1%").arg(100 * fraction, 0, 'f', fraction < 0.0995F ? 1 : 0);
}

} // namespace

int BasisPane::Frame::count() const {
    return images && images->rows() == size.getPixelCount() ? static_cast<int>(images->cols()) : 0;
}

QImage BasisPane::Frame::image(int basis) const {
    return basis >= 0 && basis < count() ? renderBasis(reshapeToImage(images->col(basis), size), isSigned) : QImage();
}

BasisPane::BasisPane(const QString& name)
    : title_(makeHeadingLabel()), caption_(makePlainLabel()), notes_(makeHintLabel()), empty_(makeHintLabel()),
      legend_(new BasisLegend), grid_(new LazyTileView(name)), scoringJob_(new Job(this)) {
    title_->setWordWrap(false);
    title_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    empty_->setAlignment(Qt::AlignCenter);
    empty_->setFrameShape(QFrame::StyledPanel);
    empty_->setMargin(24);
    grid_->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);

    auto* heading = makeRowLayout(nullptr, Stretched{title_}, legend_);
    auto* layout = makeColumnLayout(this, heading, Stretched{grid_}, Stretched{empty_}, caption_, notes_);
    layout->setContentsMargins({});

    connect(grid_, &LazyTileView::rowSelected, this, [this](int row) {
        selectedBasis_ = row < 0 ? -1 : basisOfRow_[row];
        emit basisSelected();
    });
    connect(grid_, &LazyTileView::zoomRequested, this, &BasisPane::zoomRequested);
    connect(grid_, &LazyTileView::resized, this, &BasisPane::resized);
}

void BasisPane::setEntry(const RunEntry& entry) {
    const bool isNew = entry.run != entry_.run;
    entry_ = entry;
    if (isNew) {
        scoringJob_->cancel();
        scores_ = {};
        alignment_ = {};
        selectedBasis_ = -1;
        grid_->scrollToTop();
    }
    if (!entry.run) {
        showFrame({});
        return;
    }
    const std::shared_ptr<const Model> model = entry.run->model;
    const QString caption = QString::fromStdString(model->pipeline.getFitResult().bases.caption);
    QStringList notes;
    for (const auto& note : model->record.warnings)
        notes << QString::fromStdString(note);
    setSnapshotIndex(lastSnapshotIndex());
    showTexts(entry.title(), hasBases() ? caption : QString(), notes);
    empty_->setText(
        (tr("This method has no bases to show. Train one that learns them, such as nmf or pca.") + "\n\n" + caption)
            .trimmed());
    if (isNew && hasBases())
        scoringJob_->start([model](Monitor&) { return scoreBases(*model); },
                           [this](BasisScores scores) {
                               scores_ = std::move(scores);
                               refresh();
                           });
}

void BasisPane::showLive(const BasisSnapshot& snapshot) {
    if (entry_.run)
        setEntry({});
    showTexts(tr("Training…"), tr("The bases as they are being learned."), {});
    empty_->setText(tr("This stage of training has no bases to show."));
    const bool isSigned = snapshot.images.size() > 0 && snapshot.images.minCoeff() < 0;
    showFrame({std::make_shared<Matrix>(snapshot.images), snapshot.size, isSigned});
}

int BasisPane::lastSnapshotIndex() const {
    return entry_.history ? static_cast<int>(entry_.history->size()) : 0;
}

void BasisPane::setSnapshotIndex(int snapshotIndex) {
    if (!entry_.run)
        return;
    const auto& model = entry_.run->model;
    const BasisImages& bases = model->pipeline.getFitResult().bases;
    if (snapshotIndex >= lastSnapshotIndex()) {
        showFrame({{model, &bases.images}, model->pipeline.getInputSize(), bases.isSigned});
        return;
    }
    const BasisSnapshot& snapshot = (*entry_.history)[snapshotIndex];
    showFrame({{entry_.history, &snapshot.images}, snapshot.size, bases.isSigned});
}

void BasisPane::setOrder(BasisOrder order) {
    order_ = order;
    refresh();
    grid_->scrollToTop();
}

void BasisPane::setAlignment(BasisMatching rows) {
    if (rows.indices == alignment_.indices && rows.correlations == alignment_.correlations)
        return;
    alignment_ = std::move(rows);
    refresh();
}

void BasisPane::setTileWidth(int width) {
    tileWidth_ = width;
    grid_->setImageSize(imageSize(width));
}

void BasisPane::setSelectedBasis(int basis) {
    selectedBasis_ = basis;
    const auto row = basis < 0 ? basisOfRow_.end() : std::ranges::find(basisOfRow_, basis);
    grid_->setSelectedRow(row == basisOfRow_.end() ? -1 : static_cast<int>(row - basisOfRow_.begin()));
}

int BasisPane::computeFittingTileWidth() const {
    const QSize availableSize = grid_->viewport()->size() - QSize(2, 2);
    for (int width = maxTileWidth; width >= tileFitOptions.minFittedWidth; --width) {
        const QSize cell = grid_->cellSize(imageSize(width));
        if ((availableSize.width() / cell.width()) * (availableSize.height() / cell.height()) >=
            std::ssize(basisOfRow_))
            return width;
    }
    // Scrolling is unavoidable, so the leftover width is distributed among the columns.
    const int readableCell = grid_->cellSize(imageSize(tileFitOptions.scrollingWidth)).width();
    return tileFitOptions.scrollingWidth +
           (availableSize.width() % readableCell) / std::max(1, availableSize.width() / readableCell);
}

QStringList BasisPane::formatScores(const BasisScores& scores, int basis) {
    QStringList lines;
    const auto addLine = [&](const Vector& values, const QString& pattern) {
        if (basis < values.size())
            lines << pattern.arg(formatScorePercent(values(basis)));
    };
    addLine(scores.energy, tr("Energy: %1 of the total"));
    addLine(scores.sparseness, tr("Sparseness: %1"));
    addLine(scores.separation, tr("Separation of people: %1"));
    return lines;
}

void BasisPane::showFrame(Frame frame) {
    frame_ = std::move(frame);
    grid_->setVisible(hasBases());
    legend_->setVisible(hasBases());
    empty_->setVisible(!hasBases());
    legend_->setSigned(frame_.isSigned);
    setTileWidth(tileWidth_);
    refresh();
}

void BasisPane::showTexts(const QString& title, const QString& caption, const QStringList& notes) {
    title_->setText(title);
    title_->setToolTip(makePlainToolTip(title));
    caption_->setText(caption);
    caption_->setVisible(!caption.isEmpty());
    notes_->setText(notes.join(' '));
    notes_->setVisible(!notes.isEmpty());
}

void BasisPane::refresh() {
    const Vector keys = sortKeys();
    // The scores describe the final model; an earlier training stage may have a different basis count.
    const bool isSorted = keys.size() == frame_.count();
    basisOfRow_ = argsortDescending(isSorted ? keys : Vector::Zero(frame_.count()));
    const bool isAligned =
        entry_.run && frame_.count() == entry_.run->model->pipeline.getFitResult().bases.images.cols();
    const BasisMatching alignment = isAligned ? alignment_ : BasisMatching{};
    std::erase_if(basisOfRow_, [&](int basis) { return std::ranges::contains(alignment.indices, basis); });
    basisOfRow_.insert_range(basisOfRow_.begin(), alignment.indices);
    grid_->setTiles(
        {.count = static_cast<int>(basisOfRow_.size()),
         .render = [frame = frame_, bases = basisOfRow_](int row) { return frame.image(bases[row]); },
         .label = [isSorted, keys, bases = basisOfRow_, correlations = alignment.correlations](int row) -> QString {
             const QString number = QString::number(bases[row] + 1);
             if (row < correlations.size())
                 return bases[row] == unmatched ? QString() : tr("r %1").arg(correlations(row), 0, 'f', 2);
             return isSorted ? number + " · " + formatScorePercent(keys(bases[row])) : number;
         },
         .description =
             [scores = scores_, bases = basisOfRow_](int row) {
                 if (bases[row] == unmatched)
                     return tr("No matching basis");
                 return (QStringList(tr("Basis %1").arg(bases[row] + 1)) + formatScores(scores, bases[row])).join('\n');
             }});
    setSelectedBasis(selectedBasis_);
    emit changed();
}

Vector BasisPane::sortKeys() const {
    switch (order_) {
    case BasisOrder::Energy:
        return scores_.energy;
    case BasisOrder::Sparseness:
        return scores_.sparseness;
    case BasisOrder::Separation:
        return scores_.separation;
    case BasisOrder::AsLearned:
        break;
    }
    return {};
}

QSize BasisPane::imageSize(int width) const {
    // The aspect ratio is clamped, so that a single-row or single-column image still gives a visible tile.
    const double aspectRatio =
        std::clamp(static_cast<double>(frame_.size.height) / std::max(frame_.size.width, 1), 0.25, 4.0);
    return {width, qRound(width * aspectRatio)};
}

} // namespace facefactor
