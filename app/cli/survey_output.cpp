#include "app/cli/survey_output.h"

#include "app/cli/figure_options.h"
#include "app/cli/output.h"
#include "core/data/prediction_task.h"
#include "core/io/files/qt_text.h"
#include "core/report/figures/survey_figures.h"
#include "core/report/tables/survey_tables.h"

#include <algorithm>
#include <format>

namespace facefactor::cli {

QJsonObject toJson(const PipelineSurvey& result) {
    const Survey& survey = result.survey;
    const QString name = survey.key == "rank" ? "rank" : "value";
    const bool hasAccuracy =
        std::ranges::any_of(survey.points, [](const SurveyPoint& point) { return point.accuracy.has_value(); });
    QJsonArray points;
    for (const SurveyPoint& point : survey.points) {
        QJsonObject json{{name, point.value},
                         {"held_out_error", toJson(point.heldOutError)},
                         {"stability", point.stability},
                         {"cophenetic", toJson(point.getMeasure(SurveyCriterion::Cophenetic))},
                         {"sparseness", point.sparseness}};
        if (hasAccuracy)
            json["accuracy"] = toJson(point.accuracy);
        points.append(json);
    }
    return {{"suggested_" + name, survey.getSuggestedPoint().value},
            {name + "s", points},
            {"setting", toQString(survey.key)},
            {"criterion", toQString(toText(survey.criterion))},
            {"method", toQString(describe(result.pipeline))},
            {"restarts", survey.restartCount},
            {"train_images", qint64{result.imageCount}},
            {"notes", toJson(result.warnings)}};
}

std::string formatSurvey(const PipelineSurvey& result) {
    TextTable table = makeSurveyTable(result.survey);
    table.title =
        std::format("{} on {}, with {} restarts", describe(result.pipeline),
                    formatCount(result.imageCount, "training image", "training images"), result.survey.restartCount);
    std::string text = formatAlignedTable(table) + describeSuggestion(result.survey) + "\n";
    for (const std::string& warning : result.warnings)
        text += formatReportLine("Note", warning);
    return text;
}

void runExperimentSurveys(const ExperimentFile& file, const std::shared_ptr<const Dataset>& dataset,
                          const std::filesystem::path& directory, const Arguments& arguments, Monitor& progress,
                          CommandOutput& output) {
    if (!file.survey)
        return;
    const Experiment& experiment = file.experiment;
    QJsonArray surveys;
    for (const int method : listSurveyedMethods(experiment, file.survey->key)) {
        PipelineConfig pipeline = experiment.methods[method].pipeline;
        pipeline.seed = experiment.seed;
        Protocol protocol = experiment.protocol;
        if (experiment.clustering)
            protocol.split = {.type = SplitType::TrainOnAll};
        const PipelineSurvey result =
            surveyPipeline(applyPredictionTask(dataset, protocol.split), pipeline, protocol, *file.survey, progress);
        const auto surveyDirectory = directory / "select-rank" / std::format("method{}", method + 1);
        std::filesystem::create_directories(surveyDirectory);
        if (!arguments.isSet("force"))
            checkReplaceable(surveyDirectory / "survey.csv", surveyTableFiles);
        exportTable(surveyDirectory / "survey.csv", makeSurveyTable(result.survey));
        if (arguments.isSet("figures"))
            std::ignore =
                FigureWriter(surveyDirectory, arguments).write(makeFigures(result), describeProvenance(result));
        surveys.append(toJson(result));
        output.text += "\n" + formatSurvey(result);
    }
    QJsonObject json = output.json.object();
    json["surveys"] = surveys;
    output.json.setObject(json);
}

void appendImputations(const Run& run, QJsonObject& json, std::string& text) {
    QJsonObject sets;
    for (const Imputation& imputation : imputeRun(run)) {
        const std::optional<ImputationError> error = imputation.measureError();
        sets[toQString(imputation.role)] =
            QJsonObject{{"images", static_cast<qint64>(imputation.samples.size())},
                        {"fraction", imputation.getMissingFraction()},
                        {"rmse", error ? error->rmse : QJsonValue()},
                        {"psnr", error ? error->psnr : QJsonValue()},
                        {"mean_image_rmse", error ? error->meanImageRmse : QJsonValue()}};
        text += formatReportLine("Filled in", describe(imputation));
    }
    if (!sets.isEmpty())
        json["missing"] = sets;
}

} // namespace facefactor::cli
