#include "core/report/figures/survey_figures.h"

#include "core/data/image_operations.h"
#include "core/io/files/qt_text.h"
#include "core/report/charts/survey_charts.h"
#include "core/report/figures/figure_export.h"
#include "core/report/inspection/basis_scores.h"

#include <QPainter>

#include <algorithm>
#include <format>

namespace facefactor {

QImage renderScoredBasis(const BasisImages& bases, ImageSize size, int basis, float score) {
    constexpr int width = 96;
    constexpr int barHeight = 10;
    constexpr int gap = 2;
    // A feature vector is one pixel wide.
    const int height = std::clamp(width * size.height / size.width, width / 4, 2 * width);
    Image values = reshapeToImage(bases.images.col(basis), size);
    values /= std::max(values.cwiseAbs().maxCoeff(), 1e-30F);
    QImage image(width, height + gap + barHeight, QImage::Format_RGB32);
    image.fill(QColor(0xe4e4e4));
    QPainter painter(&image);
    painter.setRenderHint(QPainter::SmoothPixmapTransform);
    painter.drawImage(QRect(0, 0, width, height),
                      makeGrayscaleImage(bases.isSigned ? Image(values.array() / 2 + 0.5F) : values));
    painter.fillRect(0, height + gap, qRound(width * std::clamp(score, 0.0F, 1.0F)), barHeight,
                     QColor(score >= minStableScore      ? seriesColors[0]
                            : score >= minRecurringScore ? seriesColors[1]
                                                         : 0xc1121f));
    painter.end();
    return image;
}

std::string describeStability(const Vector& scores) {
    return std::format("Of {}, {} stable (blue, {} or more) and {} unstable (red, below {}). The mean score is {:.2f}.",
                       formatCount(scores.size(), "basis", "bases"),
                       formatCount((scores.array() >= minStableScore).count(), "is", "are"), minStableScore,
                       formatCount((scores.array() < minRecurringScore).count(), "is", "are"), minRecurringScore,
                       scores.mean());
}

ImageSheet makeStabilitySheet(const BasisImages& bases, ImageSize size, const Vector& scores) {
    ImageSheet sheet{.blocks = {{toQString(describeStability(scores))}}};
    for (const int basis : argsortDescending(scores))
        sheet.blocks.front().images.push_back(renderScoredBasis(bases, size, basis, scores(basis)));
    return sheet;
}

std::string describeSuggestion(const Survey& survey) {
    return std::format("Suggested {}: {}, by {}", survey.key, toText(survey.getSuggestedPoint().value),
                       getCriterionTitle(survey.criterion));
}

std::vector<NamedFigure> makeFigures(const PipelineSurvey& result) {
    const Survey& survey = result.survey;
    const SurveyPoint& point = survey.getSuggestedPoint();
    std::vector<NamedFigure> figures{
        {"held-out-error", makeHeldOutErrorChart(survey, survey.suggestedIndex)},
        {"accuracy", makeSurveyAccuracyChart(survey, survey.suggestedIndex)},
        {"stability", makeSurveyStabilityChart(survey, survey.suggestedIndex)},
        {"consensus", makeConsensusChart(point.consensus)},
        {"stable-bases", makeStabilitySheet(point.bases, result.basisSize, point.basisScores)}};
    std::erase_if(figures, [](const NamedFigure& named) { return isEmpty(named.figure); });
    return figures;
}

QStringList describeProvenance(const PipelineSurvey& result) {
    return {toQString(std::format("Survey of {} for {}; {} restarts; {}; seed {}; data {}", result.survey.key,
                                  describe(result.pipeline), result.survey.restartCount, describe(result.protocol),
                                  result.pipeline.seed, result.datasetName))};
}

} // namespace facefactor
