#pragma once

#include "core/experiment/planning/strategies.h"

namespace facefactor {

class ClusteringStrategy;

/// How the pipelines with one method id are run. Null stands for the behavior of an ordinary method.
struct MethodStrategies {
    const ModelSelector* selector = nullptr;
    const MethodBackend* backend = nullptr;
    const ClusteringStrategy* clustering = nullptr;
};

/// A method id that is not an estimator. Its descriptor has no `fit`.
struct MethodExtension {
    Method descriptor;
    MethodStrategies strategies;
};

/// Every method that a pipeline can name, in display order: the estimators, then the extensions.
const std::vector<Method>& getMethods();

/// Throws an Error for `field::method` that lists the valid ids.
const Method& findMethod(std::string_view id);

/// `method` must be an element of `getMethods()`. The selector and the backend are never null.
const MethodStrategies& getStrategies(const Method& method);

/// Whether the method takes settings of any name, besides those that it declares.
inline bool acceptsCustomSettings(const Method& method) {
    return getStrategies(method).backend->acceptsCustomSettings();
}

/// See `MethodBackend::isReproducible`.
inline bool isReproducible(const PipelineConfig& config) {
    return getStrategies(findMethod(config.method)).backend->isReproducible();
}

} // namespace facefactor
