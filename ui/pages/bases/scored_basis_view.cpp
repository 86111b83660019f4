#include "ui/pages/bases/scored_basis_view.h"

#include "core/report/figures/survey_figures.h"
#include "core/report/inspection/basis_scores.h"
#include "ui/plots/figure_provider.h"

namespace facefactor {

ScoredBasisView::ScoredBasisView(const QString& name) : LazyTileView(name) {
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
    connect(this, &LazyTileView::resized, this, &ScoredBasisView::fitTiles);
    new FigureProvider(this, [this]() -> FigureProvider::Factory {
        return [bases = bases_, size = size_, scores = scores_] {
            return bases ? makeStabilitySheet(*bases, size, scores) : ImageSheet{};
        };
    });
}

void ScoredBasisView::setBases(std::shared_ptr<const BasisImages> bases, ImageSize size, const Vector& scores) {
    bases_ = std::move(bases);
    size_ = size;
    scores_ = scores;
    basisOfRow_ = argsortDescending(scores);
    const auto formatScore = [scores, order = basisOfRow_](int row) {
        return QString::number(scores(order[row]), 'f', 2);
    };
    setTiles({static_cast<int>(scores.size()),
              [images = bases_, size, scores, order = basisOfRow_](int row) {
                  return renderScoredBasis(*images, size, order[row], scores(order[row]));
              },
              formatScore,
              [formatScore, order = basisOfRow_](int row) {
                  return tr("Basis %1\nStability: %2").arg(order[row] + 1).arg(formatScore(row));
              }});
    fitTiles();
    scrollToTop();
}

void ScoredBasisView::fitTiles() {
    constexpr int minWidth = 40;
    constexpr int maxWidth = 110;
    if (!bases_)
        return;
    const QSize shape = renderScoredBasis(*bases_, size_, 0, 0).size();
    const QSize available = viewport()->size() - QSize(2, 2);
    const auto scaleToWidth = [&](int width) { return QSize(width, width * shape.height() / shape.width()); };
    const auto countCells = [&](int width) {
        const QSize cell = cellSize(scaleToWidth(width));
        return (available.width() / cell.width()) * (available.height() / cell.height());
    };
    int width = maxWidth;
    while (width > minWidth && countCells(width) < scores_.size())
        --width;
    setImageSize(scaleToWidth(width));
}

} // namespace facefactor
