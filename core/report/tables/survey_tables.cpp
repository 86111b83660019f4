#include "core/report/tables/survey_tables.h"

#include <format>

namespace facefactor {
namespace {

std::string formatSurveyMeasure(std::optional<double> value) {
    return value ? std::format("{:#.4g}", *value) : "";
}

} // namespace

const FileType surveyTableFiles{"a survey's table", [](const std::filesystem::path& path) {
                                    return fileContains(path, ",held_out_error,stability,cophenetic,");
                                }};
const FileType stabilityTableFiles{
    "a list of bases", [](const std::filesystem::path& path) { return fileStartsWith(path, "basis,stability,"); }};

TextTable makeSurveyTable(const Survey& survey) {
    TextTable table{"Survey of " + survey.key,
                    {{survey.key, "held_out_error", "stability", "cophenetic", "sparseness", "accuracy"}}};
    for (const SurveyPoint& point : survey.points)
        table.rows.push_back({toText(point.value), formatSurveyMeasure(point.heldOutError),
                              formatSurveyMeasure(point.stability),
                              formatSurveyMeasure(point.getMeasure(SurveyCriterion::Cophenetic)),
                              formatSurveyMeasure(point.sparseness), formatSurveyMeasure(point.accuracy)});
    return table;
}

TextTable makeStabilityTable(const BasisStability& stability) {
    TextTable table{"Stability of the bases", {{"basis", "stability"}}};
    for (std::size_t restart = 1; restart <= stability.matchings.size(); ++restart)
        table.rows.front().push_back(std::format("restart_{}", restart));
    for (Index basis = 0; basis < stability.scores.size(); ++basis) {
        Strings row{std::to_string(basis + 1), formatSurveyMeasure(stability.scores(basis))};
        for (const BasisMatching& matching : stability.matchings)
            row.push_back(formatSurveyMeasure(matching.correlations(basis)));
        table.rows.push_back(std::move(row));
    }
    return table;
}

TextTable makeImputationTable(const Dataset& dataset, const std::vector<Imputation>& imputations) {
    TextTable table{"Missing pixels", {{"image", "role", "missing_fraction", "rmse", "psnr"}}};
    for (const Imputation& imputation : imputations) {
        for (Index j = 0; j < imputation.given.cols(); ++j) {
            const std::optional<ImputationError> error = imputation.measureError(j);
            table.rows.push_back({dataset.samples[imputation.samples[j]].name, imputation.role,
                                  formatSurveyMeasure(imputation.given.col(j).array().isNaN().cast<double>().mean()),
                                  error ? formatSurveyMeasure(error->rmse) : "",
                                  error ? formatSurveyMeasure(error->psnr) : ""});
        }
    }
    return table;
}

} // namespace facefactor
