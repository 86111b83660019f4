#pragma once

#include "core/estimators/selection/survey.h"
#include "core/io/files/atomic_file.h"
#include "core/report/inspection/imputation.h"
#include "core/report/tables/text_table.h"

namespace facefactor {

/// Match the CSV files of the two tables below.
extern const FileType surveyTableFiles;
extern const FileType stabilityTableFiles;

/// A row for each value. A measure that is not available is empty.
TextTable makeSurveyTable(const Survey& survey);

/// A row for each basis, numbered from 1, with its score and its correlation in each restart.
TextTable makeStabilityTable(const BasisStability& stability);

/// A row for each image, with its missing fraction, RMSE and PSNR.
TextTable makeImputationTable(const Dataset& dataset, const std::vector<Imputation>& imputations);

} // namespace facefactor
