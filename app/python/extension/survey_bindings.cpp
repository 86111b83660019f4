// The rank survey.
#include "app/python/extension/bindings.h"
#include "app/python/extension/fit_session.h"
#include "app/python/extension/interpreter.h"
#include "core/estimators/selection/survey.h"

namespace facefactor::python {
namespace {

nb::dict surveyRanks(const Samples& samples, const FitRequest& request, const Strings& ranks, int restartCount,
                     const std::string& criterion) {
    Survey survey;
    runWithoutGil(request.maxThreadCount, [&] {
        const FitSession session(samples, request);
        session.requireModerateScale();
        survey =
            runSurvey(session.getMethod(), session.makeContext(),
                      {.values = ranks,
                       .restartCount = restartCount,
                       .criterion = criterion.empty() ? std::nullopt : std::optional(parseSurveyCriterion(criterion))},
                      {}, session.getMaxConcurrency());
    });
    nb::list points;
    for (SurveyPoint& point : survey.points) {
        nb::dict measures;
        measures["rank"] = point.value;
        measures["held_out_error"] = point.heldOutError;
        measures["stability"] = point.stability;
        measures["cophenetic"] = point.getMeasure(SurveyCriterion::Cophenetic);
        measures["sparseness"] = point.sparseness;
        measures["components"] = toArray(std::move(point.bases.images));
        measures["component_stability"] = toArray(point.basisScores);
        points.append(measures);
    }
    nb::dict result;
    result["points"] = points;
    result["suggested_index"] = survey.suggestedIndex;
    return result;
}

} // namespace

void bindSurvey(nb::module_& module) {
    module.def("survey_ranks", surveyRanks);
}

} // namespace facefactor::python
