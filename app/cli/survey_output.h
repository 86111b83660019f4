#pragma once

#include "app/cli/command.h"
#include "core/experiment/survey/pipeline_survey.h"
#include "core/io/experiments/experiment_file.h"

#include <QJsonObject>

namespace facefactor::cli {

/// For the rank, "suggested_rank" and "ranks"; for another setting, "suggested_value" and "values".
QJsonObject toJson(const PipelineSurvey& result);
std::string formatSurvey(const PipelineSurvey& result);

/// Runs the file's [select-rank] table, if it has one, for each method that has the setting. It writes each table, and
/// with --figures its figures, below `directory`, and appends the results to `output`.
void runExperimentSurveys(const ExperimentFile& file, const std::shared_ptr<const Dataset>& dataset,
                          const std::filesystem::path& directory, const Arguments& arguments, Monitor& progress,
                          CommandOutput& output);

/// If the run has missing pixels, adds "missing" to `json` and a line for each set of images to `text`.
void appendImputations(const Run& run, QJsonObject& json, std::string& text);

} // namespace facefactor::cli
