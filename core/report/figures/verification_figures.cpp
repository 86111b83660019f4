#include "core/report/figures/verification_figures.h"

#include "core/data/image_operations.h"
#include "core/report/charts/sweep_charts.h"
#include "core/report/figures/figure_export.h"

#include <QPainter>

#include <algorithm>

namespace facefactor {

QImage renderPair(const Dataset& dataset, const ScoredPair& pair, int side) {
    if (dataset.hasFeatureVectors)
        return {};
    QImage canvas(2 * side, side, QImage::Format_ARGB32_Premultiplied);
    canvas.fill(Qt::transparent);
    QPainter painter(&canvas);
    for (const bool isFirst : {true, false}) {
        const StoredImage& image = *dataset.samples[isFirst ? pair.first : pair.second].image;
        const QSize size = QSize(image.getSize().width, image.getSize().height)
                               .scaled(side, side, Qt::KeepAspectRatio)
                               .expandedTo({1, 1});
        painter.drawImage(isFirst ? side - size.width() : side, (side - size.height()) / 2,
                          makeGrayscaleImage(resizeImage(image.toFloatImage(), {size.width(), size.height()})));
    }
    return canvas;
}

ImageSheet makeWorstPairSheet(const PairRun& run) {
    constexpr int pairCount = 4;
    constexpr int side = 200;
    ImageSheet sheet{ImageSheet::Layout::Rows};
    for (const bool isMated : {true, false}) {
        ImageBlock block;
        QStringList scores;
        for (const ScoredPair& pair : run.pairs.findWorstPairs(isMated, pairCount)) {
            block.images.push_back(renderPair(*run.dataset, pair, side));
            scores << (pair.score == misrankedScore ? "misranked" : QString::number(pair.score, 'f', 3));
        }
        block.title = (isMated ? "Lowest mated scores: " : "Highest non-mated scores: ") + scores.join(", ");
        if (!block.images.empty() && !block.images.front().isNull())
            sheet.blocks.push_back(std::move(block));
    }
    return sheet;
}

std::vector<NamedFigure> makeGroupFigures(const std::vector<PlottedGroups>& methods) {
    std::vector<NamedFigure> figures;
    for (const GroupMetric metric : {GroupMetric::FalseMatchRate, GroupMetric::FalseNonMatchRate}) {
        std::string name = std::string("by-") + getGroupMetricKey(metric);
        std::ranges::replace(name, '_', '-');
        if (const Figure chart = makeGroupChart(methods, metric); !isEmpty(chart))
            figures.push_back({name, chart});
    }
    return figures;
}

std::vector<NamedFigure> makeVerificationFigures(const PairRun& run, float threshold) {
    std::vector<NamedFigure> figures{{"roc", makeErrorRateChart(run.summary.metrics, run.title, ScoreCurve::Roc)},
                                     {"det", makeErrorRateChart(run.summary.metrics, run.title, ScoreCurve::Det)},
                                     {"scores", makeScoreHistogramChart(computeScoreHistograms(run.pairs), threshold)},
                                     {"worst-pairs", makeWorstPairSheet(run)}};
    std::erase_if(figures, [](const NamedFigure& named) { return isEmpty(named.figure); });
    if (run.summary.groups)
        figures.append_range(makeGroupFigures({{run.title, 0, *run.summary.groups}}));
    return figures;
}

} // namespace facefactor
