#include "core/report/figures/run_figures.h"

#include "core/biometrics/scoring.h"
#include "core/data/image_operations.h"
#include "core/experiment/sweep/cell_queries.h"
#include "core/experiment/sweep/significance.h"
#include "core/io/files/qt_text.h"
#include "core/report/charts/code_chart.h"
#include "core/report/charts/sweep_charts.h"
#include "core/report/figures/explanation_sheet.h"
#include "core/report/figures/figure_export.h"
#include "core/report/figures/imputation_figures.h"
#include "core/report/figures/verification_figures.h"
#include "core/report/inspection/basis_scores.h"
#include "core/report/inspection/reconstruction.h"

#include <algorithm>
#include <format>
#include <ranges>
#include <set>

namespace facefactor {
namespace {

bool hasBases(const PlottedRun& plotted) {
    return plotted.run->model->pipeline.getFitResult().bases.images.size() > 0;
}

QImage makeMinMaxScaledImage(const Image& image) {
    return makeGrayscaleImage((image.array() - image.minCoeff()) /
                              std::max(image.maxCoeff() - image.minCoeff(), 1e-20F));
}

/// At most one sample per person; unlabeled samples all qualify.
Indices selectFacesToReconstruct(const Run& run) {
    constexpr std::size_t maxFaceCount = 12;
    const Split& split = run.splits.front().split;
    Indices faces;
    std::set<int> seenPeople;
    for (const int i : split.test.empty() ? split.train : split.test) {
        const int person = run.dataset->samples[i].person;
        if (faces.size() < maxFaceCount && (person == unlabeled || seenPeople.insert(person).second))
            faces.push_back(i);
    }
    return faces;
}

Image computeReconstruction(const Model& model, const Image& alignedFace) {
    const Image input = model.pipeline.getPreprocessor().transform(alignedFace);
    if (model.gallery.getState().coder) {
        std::vector<OcclusionMask> occlusions;
        scoreInputs(model, input.reshaped(), [&](Index) { return alignedFace; }, nullptr, &occlusions);
        if (!occlusions.empty() && occlusions.front().reconstruction.size() > 0)
            return occlusions.front().reconstruction;
    }
    const BasisEncoding encoding =
        encodeFace(model.pipeline.getFitResult().bases, model.pipeline.fillMissingValues(input.reshaped()));
    return reshapeToImage(reconstructFace(model.pipeline.getFitResult().bases, encoding.coefficients, encoding.order),
                          model.pipeline.getInputSize());
}

/// Appends the heat map of the codes, and the explanation of the first split's probe with the lowest margin.
void appendCodeFigures(std::vector<NamedFigure>& figures, const std::shared_ptr<const Run>& run) {
    figures.push_back({"codes", makeCodeChart(*run->model, orderCodesByPerson(*run->model))});
    if (!run->dataset || run->splits.empty() || !run->model->pipeline.canTransform())
        return;
    const SplitResult& result = run->splits.front();
    if (const Indices probes = sortProbesByMargin(result); !probes.empty()) {
        const NearestSampleFinder finder(run, 0, std::make_shared<PreprocessingCache>(run->dataset));
        figures.push_back({"why", makeExplanationSheet(finder, result.split.test[probes.front()])});
    }
}

std::vector<NamedFigure> removeEmptyFigures(std::vector<NamedFigure> figures) {
    std::erase_if(figures, [](const NamedFigure& named) { return isEmpty(named.figure); });
    return figures;
}

} // namespace

ImageSheet makeBasisSheet(const std::vector<PlottedRun>& runs) {
    const Index maxImageCount = std::ranges::count_if(runs, hasBases) > 1 ? 16 : 60;
    ImageSheet sheet;
    for (const PlottedRun& plotted : runs | std::views::filter(hasBases)) {
        const Model& model = *plotted.run->model;
        const BasisImages& bases = model.pipeline.getFitResult().bases;
        const Vector energy = scoreBases(model).energy;
        ImageBlock& block = sheet.blocks.emplace_back(maxImageCount == 16 ? toQString(plotted.title) : QString());
        for (const int basis : argsortDescending(energy.size() > 0 ? energy : Vector::Zero(bases.images.cols())) |
                                   std::views::take(maxImageCount)) {
            Image image = reshapeToImage(bases.images.col(basis), model.pipeline.getInputSize());
            image /= std::max(image.cwiseAbs().maxCoeff(), 1e-30F);
            block.images.push_back(makeGrayscaleImage(bases.isSigned ? Image(image.array() / 2 + 0.5F) : image));
        }
    }
    return sheet;
}

ImageSheet makeReconstructionSheet(const std::vector<PlottedRun>& runs) {
    ImageSheet sheet{ImageSheet::Layout::Rows};
    if (runs.empty() || !runs.front().run->dataset || std::ranges::none_of(runs, hasBases))
        return sheet;
    const Run& first = *runs.front().run;
    const Indices faces = selectFacesToReconstruct(first);
    const auto corruption = makeTestCorruption(first.protocol, first.pipeline.seed, 0);
    const auto addRow = [&](const std::string& title, const Run& run, const auto& renderFace) {
        const PreprocessedDataset preprocessed(first.dataset, run.model->pipeline.getSpec().steps);
        ImageBlock& row = sheet.blocks.emplace_back(toQString(title));
        for (const int face : faces)
            row.images.push_back(renderFace(preprocessed, face));
    };
    addRow("Original", first, [](const PreprocessedDataset& preprocessed, int face) {
        return makeGrayscaleImage(preprocessed.getFaceImage(face));
    });
    if (corruption)
        addRow("Damaged", first, [&](const PreprocessedDataset& preprocessed, int face) {
            return makeGrayscaleImage(preprocessed.getFaceImage(face, corruption));
        });
    for (const auto& [title, series, run] : runs | std::views::filter(hasBases)) {
        // Its method may not take missing pixels.
        if (hasMissingPixels(first) && !hasMissingPixels(*run))
            continue;
        if (run->model->pipeline.getPreprocessor().getWorkingSize() ==
            first.model->pipeline.getPreprocessor().getWorkingSize())
            addRow((run->model->gallery.getState().coder ? "Rebuilt by " : "Least squares on the bases of ") + title,
                   *run, [&](const PreprocessedDataset& preprocessed, int face) {
                       return makeMinMaxScaledImage(
                           computeReconstruction(*run->model, preprocessed.getFaceImage(face, corruption)));
                   });
    }
    return sheet;
}

QImage renderPartOverlay(const Model& model, const FeatureMapParts& parts, int face, int part) {
    constexpr ImageSize size{150, 150};
    const Image gray = resizeImage(model.gallery.getImages()[parts.images[face]].thumbnail.cast<float>(), size);
    Image maxResponse = Image::Zero(size.height, size.width);
    Eigen::MatrixXi dominantPart = Eigen::MatrixXi::Zero(size.height, size.width);
    for (int partIndex = 0; partIndex < FeatureMapParts::partCount; ++partIndex) {
        if (part >= 0 && partIndex != part)
            continue;
        const Image response = blurImage(resizeImage(parts.maps[face][partIndex], size), 4);
        dominantPart = (response.array() > maxResponse.array()).select(partIndex, dominantPart);
        maxResponse = maxResponse.cwiseMax(response);
    }
    QImage overlay(size.width, size.height, QImage::Format_RGB32);
    for (int i = 0; i < size.getPixelCount(); ++i) {
        const QRgb color = seriesColors.at(dominantPart(i));
        const float tint = std::clamp(1.6F * maxResponse(i) - 0.15F, 0.0F, 0.62F);
        const auto interpolateChannel = [&](int channel) {
            return qRound(std::lerp(gray(i), static_cast<float>(channel), tint));
        };
        overlay.setPixel(
            i / size.height, i % size.height,
            qRgb(interpolateChannel(qRed(color)), interpolateChannel(qGreen(color)), interpolateChannel(qBlue(color))));
    }
    return overlay;
}

ImageSheet makePartSheet(const Model& model, const FeatureMapParts& parts) {
    ImageSheet sheet{ImageSheet::Layout::Rows};
    for (int part = -1; part < FeatureMapParts::partCount && !parts.images.empty(); ++part) {
        ImageBlock& row = sheet.blocks.emplace_back(part < 0 ? QString("All parts") : QString("Part %1").arg(part + 1));
        for (int face = 0; face < std::min<Index>(std::ssize(parts.images), 12); ++face)
            row.images.push_back(renderPartOverlay(model, parts, face, part));
    }
    return sheet;
}

std::vector<NamedFigure> makeFigures(const std::vector<PlottedRun>& runs, const std::string& attribute) {
    std::vector<NamedFigure> figures{{"bases", makeBasisSheet(runs)},
                                     {"rebuilt", makeReconstructionSheet(runs)},
                                     {"filled-in", makeImputationSheet(runs)},
                                     {"convergence", makeConvergenceChart(collectTrainingCurves(runs), {})},
                                     {"open-set", makeOpenSetChart(runs)}};
    if (std::ranges::none_of(runs, [](const PlottedRun& item) { return item.run->summary.cmc.empty(); }))
        figures.push_back({"cmc", makeCmcChart(runs)});
    if (!attribute.empty())
        figures.push_back({"by-attribute", makeBreakdownChart(runs, attribute)});
    if (const Model& model = *runs.front().run->model; hasFeatureMaps(model))
        figures.push_back({"network-parts", makePartSheet(model, factorizeFeatureMaps(model))});
    appendCodeFigures(figures, runs.front().run);
    return removeEmptyFigures(std::move(figures));
}

std::vector<NamedFigure> makeFigures(const SweepResults& sweep, bool mayTrain, Monitor& monitor) {
    const auto best = findBestCell(sweep);
    if (!best)
        return {};
    const Experiment& experiment = sweep.experiment;
    std::vector<NamedFigure> figures{{"heat-map", makeAccuracyHeatmap(sweep, *best, 0)}};
    for (int axisIndex = 0; axisIndex < std::max<Index>(std::ssize(experiment.axes), 1); ++axisIndex) {
        const std::string nameSuffix = experiment.axes.size() < 2 ? "" : "-" + experiment.axes[axisIndex].key;
        figures.push_back({"accuracy" + nameSuffix, makeMetricChart(sweep, *best, axisIndex, SweepMetric::Accuracy)});
        if (experiment.clustering)
            figures.push_back({"nmi" + nameSuffix, makeMetricChart(sweep, *best, axisIndex, SweepMetric::Nmi)});
    }
    figures.insert(figures.end(), {{"cmc", makeScoreChart(sweep, *best, ScoreCurve::Cmc)},
                                   {"roc", makeScoreChart(sweep, *best, ScoreCurve::Roc)},
                                   {"det", makeScoreChart(sweep, *best, ScoreCurve::Det)},
                                   {"convergence", makeTrainingErrorChart(sweep, *best, false)},
                                   {"convergence-seconds", makeTrainingErrorChart(sweep, *best, true)}});
    if (const std::string attribute = resolveBreakdownAttribute(sweep); !attribute.empty())
        figures.push_back({"by-attribute", makeBreakdownChart(sweep, *best, attribute)});
    if (const auto methods = collectMethodGroups(sweep, *best); !methods.empty())
        figures.append_range(makeGroupFigures(methods));
    for (int number = 1; const DatasetComparison& comparison : listDatasetComparisons(sweep))
        figures.push_back({"critical-difference" + (comparison.pointTitle.empty() ? "" : std::format("-{}", number++)),
                           makeRankDiagram(formatMethodTitles(sweep), comparison.friedman)});
    std::vector<PlottedRun> runs;
    for (int method = 0; mayTrain && method < std::ssize(experiment.methods); ++method) {
        // The last value of a test-noise axis is taken as the strongest corruption.
        Indices position = sweep.cells[*best].position;
        for (const auto& [valueIndex, sweepAxis] : std::views::zip(position, experiment.axes))
            valueIndex = sweepAxis.key == axis::testNoise ? static_cast<int>(sweepAxis.values.size()) - 1 : valueIndex;
        if (const int cell = computeCellIndex(experiment, method, position); findTestedResult(sweep, cell) != nullptr)
            runs.push_back({formatMethodLabel(sweep, cell), method,
                            std::make_shared<const Run>(makeRunFromCell(sweep, cell, monitor))});
    }
    figures.insert(figures.end(), {{"bases", makeBasisSheet(runs)},
                                   {"rebuilt", makeReconstructionSheet(runs)},
                                   {"filled-in", makeImputationSheet(runs)}});
    if (const auto found = std::ranges::find(runs, sweep.cells[*best].method, &PlottedRun::series); found != runs.end())
        appendCodeFigures(figures, found->run);
    return removeEmptyFigures(std::move(figures));
}

QStringList describeProvenance(const std::vector<PlottedRun>& runs) {
    QStringList lines;
    for (const auto& [title, series, run] : runs) {
        const Model& model = *run->model;
        const PipelineConfig& config = model.pipeline.getConfig();
        Strings settings;
        for (const auto& [key, value] : config.settings)
            settings.push_back(std::format("{}={}", key, value));
        for (const auto& [key, value] : model.pipeline.getFitResult().resolvedSettings)
            settings.push_back(std::format("resolved.{}={}", key, value));
        const auto formatList = [](const Strings& items) { return items.empty() ? "none" : joinText(items, ","); };
        lines << toQString(std::format(
            "{}: {} {}; preprocess {}; augment {}; classifier {}; {}; seed {}; data {}, fingerprint {}", title,
            config.method, joinText(settings, " "), formatList(config.preprocess.value_or(Strings{})),
            formatList(config.augment), config.classifier.value_or(""),
            run->splits.empty() ? "opened as a model" : describe(run->protocol), config.seed, model.record.datasetName,
            model.record.datasetFingerprint));
    }
    return lines;
}

QStringList describeProvenance(const SweepResults& sweep, int cell) {
    QStringList lines{
        toQString(std::format("Data {}, fingerprint {}", joinDatasetNames(sweep), joinDatasetFingerprints(sweep)))};
    for (const auto& [key, values] : sweep.experiment.axes)
        lines << toQString(std::format("Swept {}: {}", key, joinText(values, "; ")));
    for (int method = 0; method < std::ssize(sweep.experiment.methods); ++method) {
        const int methodCell = getMethodCellIndex(sweep, cell, method);
        lines << toQString(formatCellTitle(sweep, methodCell) + ": " + describeSettings(sweep.cells[methodCell]));
    }
    return lines;
}

} // namespace facefactor
