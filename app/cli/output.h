#pragma once

#include "core/experiment/breakdown.h"
#include "core/experiment/run.h"
#include "core/report/tables/text_table.h"
#include "core/vision/face_box.h"

#include <QJsonArray>
#include <QJsonObject>

namespace facefactor::cli {

QJsonArray toJson(const Strings& texts);
QJsonArray toJson(const std::vector<double>& numbers);
QJsonArray toJson(const std::vector<SkippedFile>& skipped);
QJsonArray toJson(const std::vector<ValueAccuracy>& rows);
QJsonObject toJson(const PipelineConfig& pipeline);
/// These return JSON null for nullopt.
QJsonValue toJson(const std::optional<SearchResult>& search);
QJsonValue toJson(const std::optional<double>& number);

/// Formats one line: `label` padded to 16 columns, then `value`.
std::string formatReportLine(std::string_view label, std::string_view value);

/// The values that "auto" parameters became, with numbers as JSON numbers.
QJsonObject resolvedSettingsToJson(const Settings& resolved);
/// A report line of those values over splits or seeds; empty if there are none.
std::string formatResolvedSettings(const std::vector<Settings>& repeats);

/// A line for each pipeline that model selection evaluated; empty if `model` has no search result.
std::string formatSearchTrials(const Model& model);

/// The mean and standard deviation of the pixel baseline's accuracy; null if there is no baseline.
QJsonValue baselineToJson(const Summary& summary);

/// Formats `table` as plain text, with its title and aligned columns.
std::string formatAlignedTable(const TextTable& table);

QJsonObject toJson(const FaceBox& box);

} // namespace facefactor::cli
