#include "app/cli/output.h"

#include "core/base/escaping.h"
#include "core/estimators/decomposition/common/resolved_settings.h"
#include "core/io/files/qt_text.h"
#include "core/pipeline/pipeline.h"

#include <format>

namespace facefactor::cli {

QJsonArray toJson(const Strings& texts) {
    QJsonArray list;
    for (const auto& text : texts)
        list.append(toQString(text));
    return list;
}

QJsonArray toJson(const std::vector<double>& numbers) {
    QJsonArray list;
    for (const double number : numbers)
        list.append(number);
    return list;
}

QJsonArray toJson(const std::vector<SkippedFile>& skipped) {
    QJsonArray list;
    for (const auto& file : skipped)
        list.append(QJsonObject{{"path", toQString(file.path)}, {"reason", toQString(file.reason)}});
    return list;
}

QJsonObject toJson(const PipelineConfig& pipeline) {
    QJsonObject settings;
    for (const auto& [key, value] : pipeline.settings)
        settings.insert(toQString(key), toQString(value));
    return {{"method", toQString(pipeline.method)},
            {"settings", settings},
            {"preprocess", toJson(pipeline.preprocess.value_or(Strings{}))},
            {"augment", toJson(pipeline.augment)},
            {"classifier", toQString(pipeline.classifier.value_or(""))},
            {"seed", static_cast<qint64>(pipeline.seed)}};
}

QJsonObject resolvedSettingsToJson(const Settings& resolved) {
    QJsonObject json;
    for (const auto& [key, value] : resolved) {
        const auto number = parseNumber(value);
        json.insert(toQString(key), number ? QJsonValue(*number) : QJsonValue(toQString(value)));
    }
    return json;
}

std::string formatResolvedSettings(const std::vector<Settings>& repeats) {
    const std::string values = describeResolvedSettings(repeats);
    return values.empty() ? "" : formatReportLine("Auto became", values);
}

QJsonValue toJson(const std::optional<SearchResult>& search) {
    if (!search)
        return {};
    QJsonArray trials;
    for (const Trial& trial : search->trials)
        trials.append(QJsonObject{
            {"pipeline", toJson(trial.pipeline)}, {"accuracy", trial.accuracy}, {"risk", trial.marginLoss}});
    return QJsonObject{{"summary", toQString(search->summary)}, {"trials", trials}};
}

QJsonValue toJson(const std::optional<double>& number) {
    return number ? QJsonValue(*number) : QJsonValue();
}

std::string formatReportLine(std::string_view label, std::string_view value) {
    return std::format("{:<16}{}\n", label, value);
}

std::string formatSearchTrials(const Model& model) {
    if (!model.record.search)
        return {};
    std::string text = formatReportLine("Search", model.record.search->summary) +
                       formatReportLine("Chosen", formatCommandOptions(model.pipeline.getConfig()));
    if (!model.record.search->trials.empty())
        text += "\n  Accuracy    Risk  Tried on the training images (* chosen)\n";
    for (const Trial& trial : model.record.search->trials)
        text += std::format("{} {:7.2f}%  {:.4f}  {}\n", trial.pipeline == model.pipeline.getConfig() ? '*' : ' ',
                            100 * trial.accuracy, trial.marginLoss, formatCommandOptions(trial.pipeline));
    return text;
}

QJsonValue baselineToJson(const Summary& summary) {
    if (!summary.baseline)
        return {};
    return QJsonObject{{"accuracy_mean", summary.baseline->mean},
                       {"accuracy_std", summary.baseline->standardDeviation}};
}

std::string formatAlignedTable(const TextTable& table) {
    std::vector<qsizetype> widths(table.rows.front().size());
    for (const Strings& row : table.rows) {
        for (std::size_t column = 0; column < row.size(); ++column)
            widths[column] = std::max(widths[column], toQString(row[column]).size());
    }
    std::string text = table.title + "\n";
    for (const Strings& row : table.rows) {
        QString line;
        for (std::size_t column = 0; column < row.size(); ++column)
            line += toQString(toSingleLine(row[column])).leftJustified(widths[column] + 2);
        text += line.trimmed().toStdString() + "\n";
    }
    return text;
}

QJsonArray toJson(const std::vector<ValueAccuracy>& rows) {
    QJsonArray list;
    for (const auto& [value, images, accuracy, lowerBound, upperBound] : rows)
        list.append(QJsonObject{{"value", toQString(value)}, {"images", images}, {"accuracy", accuracy}});
    return list;
}

QJsonObject toJson(const FaceBox& box) {
    return {{"centre_x", box.x},
            {"centre_y", box.y},
            {"width", box.width},
            {"height", box.height},
            {"degrees", box.degrees}};
}

} // namespace facefactor::cli
