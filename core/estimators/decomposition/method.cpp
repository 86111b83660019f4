#include "core/estimators/decomposition/method.h"

namespace facefactor {

/// Gives a method that has a projection the setting that goes with the robust one.
Method addDescriptorParameter(Method method);

namespace {

Method addInitSeedParameter(Method method) {
    if (const auto init = std::ranges::find(method.parameters, "init", &ParameterSpec::key);
        init != method.parameters.end())
        method.parameters.insert(init + 1, setting::initSeed);
    return method;
}

} // namespace

#define METHOD(describe) Method describe();
#include "core/estimators/decomposition/method_list.inc"
#undef METHOD

std::vector<Method> getDecompositionMethods() {
    return {
#define METHOD(describe) addDescriptorParameter(addInitSeedParameter(describe())),
#include "core/estimators/decomposition/method_list.inc"

#include <algorithm>
#undef METHOD
    };
}

} // namespace facefactor
