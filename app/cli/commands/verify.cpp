#include "app/cli/command.h"

#include "app/cli/dataset_options.h"
#include "app/cli/figure_options.h"
#include "app/cli/output.h"
#include "app/cli/pipeline_options.h"
#include "app/cli/recognition_options.h"
#include "app/cli/split_options.h"
#include "app/cli/target_options.h"
#include "app/cli/verification_output.h"
#include "core/base/escaping.h"
#include "core/base/try_invoke.h"
#include "core/data/attributes.h"
#include "core/experiment/group_errors.h"
#include "core/io/datasets/pair_list.h"
#include "core/io/files/qt_text.h"
#include "core/io/images/image_reader.h"
#include "core/report/figures/verification_figures.h"
#include "core/report/tables/verification_tables.h"

#include <algorithm>
#include <cmath>
#include <format>

namespace facefactor::cli {
namespace {

std::vector<FaceTemplate> readTemplates(const FaceVerifier& verifier, const QString& file) {
    auto templates =
        tryInvoke([&] { return verifier.extractTemplates(readPhoto(toPath(file), PhotoDetail::FullColor).photo); });
    if (!templates)
        throw Error(std::format("{}: {}", file.toStdString(), templates.error().what()));
    return std::move(*templates);
}

CommandOutput verifyImages(const FaceVerifier& verifier, const QStringList& files) {
    const std::vector<FaceTemplate> first = readTemplates(verifier, files[0]);
    const std::vector<FaceTemplate> second = readTemplates(verifier, files[1]);
    const VerificationResult result = verifier.verify(first, second);
    const bool isDecided = std::isfinite(result.threshold);
    const std::string_view issue = getQualityIssueName(result.penalty.issue);
    std::string text = !isDecided ? std::format("No answer (cosine {:.2f}): your own network gets its threshold from a "
                                                "gallery, and two photos are too few.\n",
                                                result.comparisonScore)
                                  : std::format("{} (strength {:.2f}; the same person needs {:.2f}{})\n",
                                                result.isMatch  ? "The same person"
                                                : issue.empty() ? "Different people"
                                                                : "Not shown to be the same person",
                                                result.comparisonScore, result.threshold,
                                                issue.empty() ? "" : std::format(", since a face is {}", issue));
    if (first.size() > 1 || second.size() > 1)
        text +=
            std::format("The most similar pair is face {} of {} in the first photo, and face {} of {} in the second.\n",
                        result.firstFace + 1, first.size(), result.secondFace + 1, second.size());
    return {QJsonDocument(QJsonObject{{"same", isDecided ? QJsonValue(result.isMatch) : QJsonValue()},
                                      {"score", result.comparisonScore},
                                      {"threshold", isDecided ? QJsonValue(result.threshold) : QJsonValue()},
                                      {"quality", issue.empty() ? QJsonValue() : toQString(issue)},
                                      {"faces", QJsonArray{qint64{std::ssize(first)}, qint64{std::ssize(second)}}}}),
            text};
}

/// The options that describe a method; without --method, the network or the dataset's own features are verified.
Options makeVerifiedMethodOptions() {
    Options options = makeTrainingOptions();
    const Options sharedOptions = makeDatasetOptions() + Options{QCommandLineOption("seed"), makeNetworkOption()};
    options.removeIf([&](const QCommandLineOption& option) {
        return std::ranges::contains(sharedOptions, option.names(), &QCommandLineOption::names);
    });
    options.front().setDescription("Compare this method's features by cosine. Default: the face network.");
    return options << QCommandLineOption("test-noise", "Noise on the images of the pairs.", "KIND:LEVEL");
}

/// The options that need a dataset.
Options makePairOptions() {
    return Options{
               {"pairs", "Verify this list of the dataset's pairs, in LFW's format or as two paths.", "FILE"},
               {"all-pairs", "Verify all pairs of the dataset. With a split instead: of its test images."},
               {"far", "The false accept rates at which to report. Default: 0.1,0.01,0.001,0.0001.", "A,B,..."},
               {"by", "Report the errors by an attribute, or by two as A,B.", "ATTRIBUTE"},
               {"threshold", "Count errors at this score. Default: the one that gives --false-accept.", "SCORE"},
               {"csv", "Write each pair's score to this file.", "FILE"},
               {"figures", "Write ROC, DET, score histograms and the worst pairs into this directory.", "DIRECTORY"},
               {"seed", "Fixes the splits, the noise and the start. Default: 1.", "N"},
               makeGroupByOption(),
               makeForceOption()} +
           makeFigureOptions() + makeSplitOptions() + makeVerifiedMethodOptions();
}

VerificationTask parseVerificationOptions(const Arguments& arguments) {
    VerificationTask task{.usesAllImages = arguments.isSet("all-pairs"),
                          .falseAcceptRates = parseReportedRates(arguments.getList("far"), "--far")};
    if (const auto path = arguments.getString("pairs"))
        setPairListPath(task, toPath(toQString(*path)));
    if (countSelectedSplitSchemes(arguments) + (task.usesAllImages ? 1 : 0) + (arguments.isSet("pairs") ? 1 : 0) != 1)
        throw UsageError("Give two images, or a dataset and exactly one of --pairs FILE, --all-pairs and a split such "
                         "as --train-per-person N.");
    if (!task.usesSplits() &&
        (arguments.isSet("repeats") || arguments.isSet("strangers") || arguments.isSet("group-by")))
        throw UsageError("'--repeats', '--strangers' and '--group-by' need a split, such as --train-per-person N.");
    return task;
}

QJsonArray listPairsAsJson(const Dataset& dataset, const std::vector<ScoredPair>& pairs) {
    QJsonArray list;
    for (const ScoredPair& pair : pairs)
        list.append(QJsonObject{{"first", toQString(dataset.samples[pair.first].name)},
                                {"second", toQString(dataset.samples[pair.second].name)},
                                {"score", pair.score}});
    return list;
}

QJsonObject pairRunToJson(const PairRun& run, float threshold) {
    constexpr int worstPairCount = 10;
    QJsonArray skipped;
    for (const auto& [first, second, reason] : run.skipped)
        skipped.append(
            QJsonObject{{"first", toQString(first)}, {"second", toQString(second)}, {"reason", toQString(reason)}});
    const DecisionErrors errors = run.pairs.countErrors(threshold);
    QJsonObject json = pairSummaryToJson(run.summary);
    json.insert("skipped_pairs", skipped);
    json.insert("method", toQString(run.title));
    json.insert("protocol", toQString(run.protocol));
    json.insert("notes", toJson(run.warnings));
    json.insert("threshold", threshold);
    json.insert("false_matches", errors.falseMatchCount);
    json.insert("false_non_matches", errors.falseNonMatchCount);
    json.insert("worst_mated", listPairsAsJson(*run.dataset, run.pairs.findWorstPairs(true, worstPairCount)));
    json.insert("worst_non_mated", listPairsAsJson(*run.dataset, run.pairs.findWorstPairs(false, worstPairCount)));
    return json;
}

std::string formatPairRun(const PairRun& run, float threshold) {
    TextTable table = makePairSummaryTable(run.summary);
    table.title = "Verification on " + toSingleLine(run.dataset->name);
    table.rows.front() = {"Method", run.title};
    table.rows.insert(table.rows.begin() + 1, {"Protocol", run.protocol});
    if (const auto [falseMatchCount, falseNonMatchCount] = run.pairs.countErrors(threshold); run.summary.metrics.auc)
        table.rows.push_back(
            {"Errors",
             std::format("{} and {} at threshold {:.4f}", formatCount(falseMatchCount, "false match", "false matches"),
                         formatCount(falseNonMatchCount, "false non-match", "false non-matches"), threshold)});
    for (const std::string& warning : run.warnings)
        table.rows.push_back({"Note", warning});
    std::string text = formatAlignedTable(table) + (run.skipped.empty() ? "" : "\nSkipped pairs\n");
    for (const auto& [first, second, reason] : run.skipped)
        text += toSingleLine(std::format("  {} and {}: {}", first, second, reason)) + "\n";
    return run.summary.groups ? text + "\n" + formatGroupErrors(*run.summary.groups) : text;
}

CommandOutput verifyDataset(const FaceVerifier& verifier, const Arguments& arguments, ConsoleMonitor& progress) {
    VerificationTask task = parseVerificationOptions(arguments);
    arguments.requireParentOption(makeVerifiedMethodOptions(), "method");
    arguments.requireParentOption(makeFigureOptions(), "figures");
    const Protocol protocol{task.usesSplits() ? parseSplitPlan(arguments, {.groupBy = arguments.getString("group-by")})
                                              : SplitPlan{.allowDuplicates = arguments.isSet("allow-duplicates")},
                            parseNoiseOption(arguments, "test-noise"), parseNoiseOption(arguments, "train-noise")};
    const auto pipeline = arguments.isSet("method") ? std::optional(parsePipelineConfig(arguments)) : std::nullopt;
    const std::uint64_t seed = parseSeedOption(arguments);
    const auto givenThreshold = arguments.getReal("threshold", {-1e30, 1e30});
    const auto csvPath = arguments.isSet("csv") ? arguments.getOutputPath(pairScoreFiles, "csv") : "";
    const FigureWriter figures(arguments.getString("figures").value_or(""), arguments);

    const auto dataset = labelForTask(openWithTestSet(arguments, progress), protocol.split, progress);
    const std::string attribute =
        arguments.isSet("by") ? findAttribute(*dataset, arguments.getString("by").value_or(""), "by") : "";
    task = resolveVerificationTask(std::move(task), *dataset);
    PreprocessingCache cache(dataset);
    PairRun run = pipeline ? evaluatePairs(cache, task, protocol, *pipeline, progress)
                           : evaluatePairs(dataset, task, protocol.split, seed, verifier, progress);
    const float threshold = givenThreshold
                                ? static_cast<float>(*givenThreshold)
                                : computeThresholdAtRate(run.pairs.getScores().nonMatedScores,
                                                         parseFalseAcceptRate(arguments, defaultFalseAcceptRate));
    if (!csvPath.empty())
        exportPairScores(csvPath, run);
    if (!attribute.empty())
        run.summary.groups = computeGroupErrors(*dataset, run.pairs.getPairs(), attribute, threshold);

    QJsonObject json = pairRunToJson(run, threshold);
    std::string text = formatPairRun(run, threshold);
    if (arguments.isSet("figures")) {
        const Strings files =
            figures.write(makeVerificationFigures(run, threshold),
                          {toQString(std::format("{}: {}; {}; seed {}; data {}, fingerprint {}", run.title,
                                                 pipeline ? formatCommandOptions(*pipeline) : "not fitted",
                                                 run.protocol, seed, dataset->name, computeFingerprint(*dataset)))});
        json.insert("figures", toJson(files));
        text += formatReportLine("Figures", joinText(files, ", "));
    }
    return {QJsonDocument(json), text};
}

CommandOutput runVerify(const Arguments& arguments, ConsoleMonitor& progress) {
    const FaceVerifier verifier(parseFalseAcceptRate(arguments, defaultFalseAcceptRate), parseNetworkOption(arguments));
    if (arguments.getOperands().size() == 1)
        return verifyDataset(verifier, arguments, progress);
    for (const QCommandLineOption& option : makePairOptions()) {
        if (const std::string name = option.names().constLast().toStdString(); arguments.isSet(name.c_str()))
            throw UsageError(std::format("'--{}' needs one dataset, but two images were given.", name));
    }
    verifier.getModel().requireInstalled();
    return verifyImages(verifier, arguments.getOperands());
}

} // namespace

Command makeVerifyCommand() {
    return {"verify",
            "Say whether two photos show the same person, or test that on many pairs.",
            {"IMAGE|DATASET", "[IMAGE]"},
            Options{makeFalseAcceptOption(), makeNetworkOption()} + makePairOptions() + makeDatasetOptions(),
            "passport.jpg visitor.jpg",
            runVerify,
            getTrainingHelp};
}

} // namespace facefactor::cli
