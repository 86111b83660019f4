#include "core/report/tables/class_tables.h"

#include <format>

namespace facefactor {

TextTable makeClassMetricsTable(const Dataset& dataset, const ClassificationMetrics& metrics) {
    const bool hasTarget = !dataset.targetAttribute.empty();
    TextTable table{std::format("Prediction of {} in percent, over all splits; the chance level is {:.2f}",
                                hasTarget ? dataset.targetAttribute : "the person", 100 * metrics.chanceLevel),
                    {{hasTarget ? "Class" : "Person", "Tests"}}};
    for (const ClassMetricSpec& spec : classMetricSpecs)
        table.rows.front().emplace_back(spec.title);
    const auto addRow = [&](const std::string& name, int testCount, const ClassMetrics& values) {
        Strings& row = table.rows.emplace_back(Strings{name, std::to_string(testCount)});
        for (const ClassMetricSpec& spec : classMetricSpecs)
            row.push_back(std::format("{:.2f}", 100 * values.*spec.value));
    };
    int testCount = 0;
    for (const auto& [label, support, values] : metrics.classes) {
        addRow(dataset.people[label], support, values);
        testCount += support;
    }
    addRow("Macro average", testCount, metrics.macroAverage);
    return table;
}

std::string describeClassificationMetrics(const ClassificationMetrics& metrics) {
    const auto& [precision, recall, f1] = metrics.macroAverage;
    return std::format("chance level {:.1f}%; macro precision {:.1f}%, recall {:.1f}%, F1 {:.1f}%",
                       100 * metrics.chanceLevel, 100 * precision, 100 * recall, 100 * f1);
}

} // namespace facefactor
