#include "ui/pages/overview/run_overview.h"

#include "core/data/image_operations.h"
#include "core/estimators/metrics/confusion_matrix.h"
#include "core/io/files/qt_text.h"
#include "core/report/figures/run_figures.h"
#include "core/report/inspection/basis_scores.h"
#include "core/report/inspection/nearest_sample_finder.h"
#include "core/vision/embedding_model.h"
#include "ui/pages/bases/basis_rendering.h"
#include "ui/pages/breakdown/breakdown_page.h"

#include <QCoreApplication>

#include <algorithm>
#include <set>

namespace facefactor {
namespace {

struct RunOverviewOptions {
    /// Each misclassification takes two images: the probe and the predicted person.
    std::size_t maxMisclassificationImageCount = 6;
    /// The number of bases that are rendered, at most.
    Index maxBasisCount = 25;
    /// The number of faces on which an embedding network's components are overlaid, at most.
    Index maxOverlayFaceCount = 12;
};
constexpr RunOverviewOptions runOverviewOptions;

void addWorstMisclassifications(RunOverview& overview, const std::shared_ptr<const Run>& run) {
    const SplitResult& result = run->splits.front();
    const Dataset& dataset = *run->dataset;
    const NearestSampleFinder finder(run, 0, std::make_shared<PreprocessingCache>(run->dataset));
    std::vector<CaptionedImage>& images = overview.misclassifications;
    std::set<int> shown;
    for (const int probe : sortProbesByMargin(result)) {
        if (images.size() == runOverviewOptions.maxMisclassificationImageCount ||
            computeMatedRank(result.scores, probe) == 1)
            break;
        const int sample = result.split.test[probe];
        if (!shown.insert(dataset.samples[sample].person).second)
            continue;
        const int predictedPerson = result.people[predictClass(result.scores, probe)];
        const int nearest = finder.findNearestSamples(sample)[predictedPerson];
        if (nearest < 0)
            continue;
        overview.misclassifiedSamples.push_back(sample);
        images.push_back({toQImage(toBytes(finder.getTestImage(sample))), toQString(getPersonName(dataset, sample)),
                          toQString(dataset.samples[sample].name)});
        images.push_back(
            {toQImage(toBytes(finder.getTrainingImage(nearest))),
             QCoreApplication::translate("RunDigest", "taken for\n%1").arg(toQString(dataset.people[predictedPerson])),
             toQString(dataset.samples[nearest].name)});
    }
}

} // namespace

std::vector<CaptionedImage> renderLeadingBases(const Matrix& images, ImageSize size, bool isSigned,
                                               const Indices& order) {
    std::vector<CaptionedImage> rendered;
    for (Index i = 0;
         i < std::min<Index>(images.cols(), runOverviewOptions.maxBasisCount) && images.rows() == size.getPixelCount();
         ++i)
        rendered.push_back({renderBasis(reshapeToImage(images.col(order.empty() ? i : order[i]), size), isSigned)});
    return rendered;
}

RunOverview computeRunOverview(const PlottedRun& plotted) {
    const Run& run = *plotted.run;
    const Model& model = *run.model;
    RunOverview overview;
    if (hasFeatureMaps(model) && model.pipeline.getExtractor().getEmbeddingModel()->isInstalled()) {
        const FeatureMapParts parts = factorizeFeatureMaps(model);
        for (int face = 0; face < std::min<Index>(std::ssize(parts.images), runOverviewOptions.maxOverlayFaceCount);
             ++face)
            overview.bases.push_back({renderPartOverlay(model, parts, face)});
    } else if (const BasisImages& bases = model.pipeline.getFitResult().bases; bases.images.size() > 0) {
        overview.bases = renderLeadingBases(bases.images, model.pipeline.getInputSize(), bases.isSigned,
                                            argsortDescending(scoreBases(model).energy));
    }
    if (run.summary.cmc.empty() || !run.dataset)
        return overview;
    addWorstMisclassifications(overview, plotted.run);
    if (const auto rows = measureTestNoiseEffect(run); findAccuracyGap(rows)) {
        overview.finding = BreakdownPage::describeTestNoiseEffect(rows);
        overview.breakdown = makeTestNoiseChart(plotted, rows);
        return overview;
    }
    const std::vector<ErrorCounts> sampleCounts = countErrorsBySample(*run.dataset, run.splits);
    if (const auto attribute = findSignificantAttribute(*run.dataset, sampleCounts)) {
        if (const auto rows = computeAccuracyByAttribute(*run.dataset, sampleCounts, *attribute);
            findAccuracyGap(rows)) {
            overview.finding = BreakdownPage::describeAttributeEffect(*attribute, rows);
            overview.breakdown = makeBreakdownChart({plotted}, *attribute);
        }
    }
    return overview;
}

} // namespace facefactor
