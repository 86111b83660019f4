#include "ui/models/summaries.h"

#include "core/data/prediction_task.h"
#include "core/experiment/planning/baseline.h"
#include "core/io/files/qt_text.h"

#include <QCoreApplication>

namespace facefactor {
namespace {

struct SummaryText {
    Q_DECLARE_TR_FUNCTIONS(Summaries)
};

} // namespace

QString formatDatasetCounts(const Dataset& dataset) {
    const auto excluded = std::ranges::count(dataset.samples, true, &Sample::isExcluded);
    QStringList parts{toQString(formatCount(std::ssize(dataset.samples), "image", "images")),
                      dataset.people.empty() ? SummaryText::tr("no labels")
                                             : toQString(formatCount(std::ssize(dataset.people), "person", "people"))};
    if (excluded > 0)
        parts << SummaryText::tr("%1 excluded").arg(excluded);
    if (!dataset.skipped.empty())
        parts << SummaryText::tr("%1 skipped").arg(dataset.skipped.size());

    return parts.join(" · ");
}

QString formatBaseline(const Run& run) {
    const auto& baseline = run.summary.baseline;
    const PipelineSpec& spec = run.model->pipeline.getSpec();
    return baseline && makeBaselineSpec(spec).config != spec.config
               ? QString::number(100 * baseline->mean, 'f', 1) + '%'
               : QString();
}

QString explainMissingResults(const Run* run) {
    if (run == nullptr)
        return SummaryText::tr("Press Train to see how well the test images are recognised.");
    if (!run->dataset && !run->summary.cmc.empty())
        return SummaryText::tr("This page needs the run's images, which are missing or have changed.\nIts stored "
                               "results are under Overview and CMC.");
    if (!run->summary.cmc.empty())
        return {};
    if (!run->dataset)
        return SummaryText::tr(
            "This run is only a model, without test results. Open a dataset and press Train to get some.");
    if (run->dataset->people.empty())
        return SummaryText::tr("Evaluation needs labels, and this dataset has none. Its bases are on the Bases page.");
    return SummaryText::tr("This run tested no image of a known person. Choose another split, then press Train.");
}

QString describeExpectedTpir(const Run& run) {
    const Model& model = *run.model;
    std::optional<double> tpir = model.threshold.estimateTpir();
    // Identification requires rank 1, so the rank-1 accuracy on the model's own split bounds the TPIR.
    if (const auto cmc = run.splits.empty() ? std::vector<double>{} : computeCmc(run.splits.front().scores);
        tpir && !cmc.empty())
        tpir = std::min(*tpir, cmc.front());
    if (!model.pipeline.canTransform() || model.gallery.getPeople().empty() ||
        !getTargetAttribute(run.protocol.split).empty())
        return {};
    if (!tpir)
        return SummaryText::tr("With one image of each person and no face network, it will name few new photos.");
    return (model.threshold.getState().matedScores.empty()
                ? SummaryText::tr("It should name about %1% of new photos of its people, as is usual for news photos.")
                : SummaryText::tr(
                      "It should name about %1% of new photos of its people, if they resemble its training images."))
        .arg(100 * *tpir, 0, 'f', 0);
}

} // namespace facefactor
