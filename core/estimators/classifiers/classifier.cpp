#include "core/estimators/classifiers/classifier.h"

#include "core/base/registry.h"

namespace facefactor {

Classifier describeNearestCentroid();
Classifier describeKnn();
Classifier describeKernelRidge();
Classifier describeSvm();

const std::vector<Classifier>& getClassifiers() {
    static const std::vector<Classifier> all{describeNearestCentroid(), describeKnn(), describeSvm(),
                                             describeKernelRidge()};
    return all;
}

const Classifier& findClassifier(std::string_view id) {
    return findById(getClassifiers(), id, "classifier", field::classifier);
}

} // namespace facefactor
