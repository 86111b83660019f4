#include "app/cli/statistics_json.h"

#include "app/cli/output.h"
#include "core/data/attributes.h"
#include "core/io/files/qt_text.h"

namespace facefactor::cli {
namespace {

QJsonObject classMetricsToJson(const ClassMetrics& metrics) {
    QJsonObject json;
    for (const ClassMetricSpec& spec : classMetricSpecs)
        json[spec.key] = metrics.*spec.value;
    return json;
}

QJsonObject pValuesToJson(const PValues& pValues) {
    return {{"p", toJson(pValues.unadjusted)}, {"p_holm", toJson(pValues.holm)}};
}

QString getMethodLabel(const SweepResults& sweep, int method) {
    return toQString(formatLabel(sweep.experiment.methods[method]));
}

} // namespace

QJsonObject classificationToJson(const Dataset& dataset, const ClassificationMetrics& metrics, bool listsClasses) {
    QJsonObject json = classMetricsToJson(metrics.macroAverage);
    json["target"] = dataset.targetAttribute.empty() ? attribute::person : toQString(dataset.targetAttribute);
    json["group_by"] = dataset.groupAttribute.empty() ? QJsonValue() : toQString(dataset.groupAttribute);
    json["chance_level"] = metrics.chanceLevel;
    if (!listsClasses)
        return json;
    QJsonArray classes;
    for (const auto& [label, support, values] : metrics.classes) {
        QJsonObject entry = classMetricsToJson(values);
        entry["class"] = toQString(dataset.people[label]);
        entry["support"] = support;
        classes.append(entry);
    }
    json["classes"] = classes;
    return json;
}

QJsonValue comparisonToJson(const SweepResults& sweep, const std::optional<CellComparison>& comparison) {
    if (!comparison)
        return {};
    QJsonObject json{{"against", getMethodLabel(sweep, sweep.cells[comparison->referenceCell].method)},
                     {"difference", comparison->meanDifference}};
    for (const PairedTestSpec& spec : pairedTestSpecs)
        json[spec.id] = pValuesToJson(comparison->getPValues(spec.test));
    return json;
}

QJsonArray datasetComparisonsToJson(const SweepResults& sweep) {
    QJsonArray list;
    for (const DatasetComparison& comparison : listDatasetComparisons(sweep)) {
        const FriedmanTestResult& friedman = comparison.friedman;
        QJsonArray methods;
        for (int method = 0; method < std::ssize(friedman.meanRanks); ++method)
            methods.append(QJsonObject{{"method", getMethodLabel(sweep, method)},
                                       {"mean_rank", friedman.meanRanks[method]},
                                       {"wilcoxon", pValuesToJson(comparison.wilcoxon[method])}});
        list.append(QJsonObject{{"point", toQString(comparison.pointTitle)},
                                {"statistic", friedman.statistic},
                                {"p", friedman.pValue},
                                {"critical_difference", friedman.criticalDifference},
                                {"against", getMethodLabel(sweep, comparison.referenceMethod)},
                                {"methods", methods}});
    }
    return list;
}

QJsonArray datasetsToJson(const SweepResults& sweep) {
    QJsonArray list;
    for (const auto& [dataset, fingerprint] : listSweepDatasets(sweep))
        list.append(QJsonObject{{"name", toQString(dataset->name)}, {"fingerprint", toQString(fingerprint)}});
    return list;
}

} // namespace facefactor::cli
