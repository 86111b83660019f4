#include "core/experiment/planning/method_catalog.h"

#include "core/base/registry.h"

namespace facefactor {

// Defined in search/ and external/, which depend on this directory.
MethodExtension makeAutoExtension();
MethodExtension makeExternalExtension();

namespace {

/// Two lists with an entry for each method.
struct MethodCatalog {
    std::vector<Method> descriptors = getDecompositionMethods();
    std::vector<MethodStrategies> strategies{descriptors.size()};

    MethodCatalog() {
        static const ModelSelector keepRequest;
        static const MethodBackend inProcess;
        for (const auto& extension : {makeAutoExtension(), makeExternalExtension()}) {
            descriptors.push_back(extension.descriptor);
            strategies.push_back(extension.strategies);
        }
        for (MethodStrategies& entry : strategies) {
            entry.selector = entry.selector != nullptr ? entry.selector : &keepRequest;
            entry.backend = entry.backend != nullptr ? entry.backend : &inProcess;
        }
    }
};

const MethodCatalog& getMethodCatalog() {
    static const MethodCatalog catalog;
    return catalog;
}

} // namespace

const std::vector<Method>& getMethods() {
    return getMethodCatalog().descriptors;
}

const Method& findMethod(std::string_view id) {
    return findById(getMethods(), id, "method", field::method);
}

const MethodStrategies& getStrategies(const Method& method) {
    return getMethodCatalog().strategies.at(&method - getMethods().data());
}

} // namespace facefactor
