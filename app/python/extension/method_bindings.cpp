// Describing, fitting and applying any Method.
#include "app/python/extension/bindings.h"
#include "app/python/extension/fit_session.h"
#include "app/python/extension/interpreter.h"
#include "app/python/extension/lazy_imputer.h"
#include "core/base/error.h"
#include "core/estimators/decomposition/common/parameters.h"
#include "core/estimators/decomposition/fit_method.h"
#include "core/linalg/columns.h"

#include <algorithm>
#include <array>
#include <span>
#include <tuple>

namespace facefactor::python {
namespace {

nb::dict describeParameter(const ParameterSpec& spec) {
    constexpr std::array typeNames{"integer", "real", "choice", "flag", "size", "text"};
    nb::dict description;
    description["key"] = spec.key;
    description["help"] = spec.help;
    description["type"] = typeNames.at(std::to_underlying(spec.type));
    description["default"] = spec.defaultValue;
    description["choices"] = spec.choices;
    description["minimum"] = spec.bounds.minimum;
    description["maximum"] = spec.bounds.maximum;
    return description;
}

nb::list describeMethods() {
    nb::list descriptions;
    for (const Method& method : getMethods()) {
        if (method.family == family::baseline)
            continue;
        nb::list parameters;
        for (const ParameterSpec& spec : method.parameters)
            parameters.append(describeParameter(spec));
        nb::dict description;
        description["id"] = method.id;
        description["title"] = method.title;
        description["summary"] = method.summary;
        description["formula"] = method.formula;
        description["citation"] = method.citation;
        description["parameters"] = parameters;
        description["needs_non_negative"] = method.traits.needsNonNegative;
        description["needs_labels"] = method.traits.needsLabels;
        description["accepts_missing"] = method.traits.acceptsMissingValues;
        descriptions.append(description);
    }
    return descriptions;
}

using KernelState = std::vector<std::tuple<std::string, double, std::map<std::string, double>>>;

nb::dict encodeTransformer(Transformer transformer) {
    KernelState kernel;
    for (const KernelTerm& term : transformer.kernel)
        kernel.emplace_back(term.type, term.weight, term.values);
    nb::dict state;
    state["kernel"] = kernel;
    state["support_vectors"] = toArray(std::move(transformer.supportVectors));
    state["weights"] = toArray(std::move(transformer.weights));
    state["offset"] = toArray(transformer.offset);
    state["nnls_gram"] = toArray(std::move(transformer.nnlsGram));
    return state;
}

Transformer decodeTransformer(const nb::dict& state) {
    const auto getMatrix = [&](const char* name) { return toMatrix(nb::cast<InputArray>(state[name])); };
    Transformer transformer{.supportVectors = getMatrix("support_vectors"),
                            .weights = getMatrix("weights"),
                            .offset = getMatrix("offset").reshaped(),
                            .nnlsGram = getMatrix("nnls_gram")};
    for (const auto& [type, weight, values] : nb::cast<KernelState>(state["kernel"]))
        transformer.kernel.push_back({type, weight, values});
    return transformer;
}

void requireFinite(const Matrix& values) {
    if (!isFinite(values))
        throw Error(
            "The result overflows single precision. Scale X down, or lower the weights or the kernel's degree.");
}

nb::dict fitSamples(const Samples& samples, const FitRequest& request) {
    FitResult fit;
    ValueRules rules;
    runWithoutGil(request.maxThreadCount, [&] {
        FitSession session(samples, request);
        session.requireModerateScale();
        fit = fitMethod(session.getMethod(), session.makeContext());
        rules = session.getRules();
        requireFinite(fit.bases.images);
        requireFinite(fit.transformer.weights);
    });
    nb::dict factors;
    for (auto& [name, factor] : fit.factors)
        factors[name.c_str()] = toArray(std::move(factor));
    nb::dict result = describeStage(fit.stages.empty() ? SolverStage{.name = {}, .stopReason = StopReason::Converged}
                                                       : fit.stages[fit.mainStage]);
    result["factors"] = factors;
    result["components"] = toArray(std::move(fit.bases.images));
    result["mean"] = toArray(fit.bases.offset);
    result["codes"] = toArray(std::move(fit.codes));
    result["relative_error"] = fit.reconstructionError;
    result["accepts_missing"] = rules.allowsMissing;
    result["warnings"] = fit.warnings;
    nb::dict transformer = encodeTransformer(std::move(fit.transformer));
    transformer["non_negative_requirement"] = rules.nonNegativeRequirement;
    result["transformer"] = transformer;
    return result;
}

/// The rounding of a product depends on a column's position, and scikit-learn requires results that do not depend on
/// the order of the samples. So they are transformed in lexicographic order.
Matrix transformInSortedOrder(const Transformer& transformer, Matrix samples) {
    Eigen::PermutationMatrix<Eigen::Dynamic> order(samples.cols());
    order.setIdentity();
    std::ranges::sort(std::span(order.indices().data(), order.size()), [&](int a, int b) {
        return std::ranges::lexicographical_compare(std::span(&samples(0, a), samples.rows()),
                                                    std::span(&samples(0, b), samples.rows()));
    });
    // Eigen permutes in place.
    samples = samples * order;
    return transform(transformer, samples) * order.transpose();
}

OutputArray transformSamples(const Samples& samples, const nb::dict& state,
                             const std::optional<ImputerInputs>& imputerInputs, int maxThreadCount) {
    constexpr Index valuesPerBatch = 1 << 24;
    const Transformer transformer = decodeTransformer(state);
    LazyImputer imputer(imputerInputs);
    const ValueRules rules{nb::cast<std::string>(state["non_negative_requirement"]), imputer.isAvailable()};
    const Index batchSize = 1 + valuesPerBatch / (samples.getFeatureCount() + transformer.supportVectors.cols());
    Matrix features;
    runWithoutGil(maxThreadCount, [&] {
        for (Index first = 0; first < samples.getSampleCount(); first += batchSize) {
            Matrix batch =
                allocateMatrix(samples.getFeatureCount(), std::min(batchSize, samples.getSampleCount() - first));
            if (samples.readValidated(first, batch, rules).hasMissing)
                imputer.fillMissing(batch);
            const Matrix batchFeatures = transformInSortedOrder(transformer, std::move(batch));
            features.resize(batchFeatures.rows(), samples.getSampleCount());
            features.middleCols(first, batchFeatures.cols()) = batchFeatures;
        }
        requireFinite(features);
    });
    return toArray(std::move(features));
}

} // namespace

void bindMethods(nb::module_& module) {
    module.def("describe_methods", describeMethods);
    module.def("fit_method", fitSamples);
    module.def("transform_samples", transformSamples, nb::arg(), nb::arg(), nb::arg().none(), nb::arg());
}

} // namespace facefactor::python
