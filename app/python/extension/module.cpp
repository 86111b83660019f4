#include "app/python/extension/bindings.h"
#include "app/python/extension/fit_session.h"
#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/version.h"
#include "core/estimators/metrics/identification.h"
#include "core/linalg/product.h"

namespace facefactor::python {
namespace {

void translateError(const std::exception_ptr& exception, void* /*payload*/) {
    try {
        std::rethrow_exception(exception);
    } catch (const Error& error) {
        PyErr_SetString(PyExc_ValueError, error.what());
    }
}

/// oneDNN generates its kernels on first use, which takes longer than a small fit. These products start no thread.
void generateProductKernels() {
    for (const Index size : {8, 64}) {
        const Matrix square = Matrix::Ones(size, size);
        multiply(square, square);
        multiply(transposeView(square), square);
        multiply(square, transposeView(square));
    }
}

void bindInputs(nb::module_& module) {
    using namespace nb::literals;
    nb::class_<Samples>(module, "Samples")
        .def(nb::init<const Samples::DenseArray&>())
        .def(nb::init<const Samples::FlatArray<>&, const Samples::FlatArray<std::int32_t>&,
                      const Samples::FlatArray<std::int64_t>&, Index>());
    nb::class_<FitRequest>(module, "FitRequest")
        .def(nb::init<std::string, std::string, Settings, std::uint64_t, int>(), "method_id"_a, "estimator_name"_a,
             "settings"_a, "seed"_a, "max_thread_count"_a)
        .def_rw("verbose", &FitRequest::isVerbose)
        .def_rw("labels", &FitRequest::labels)
        .def_rw("sample_weights", &FitRequest::sampleWeights)
        .def_rw("image_shape", &FitRequest::imageShape);
}

} // namespace
} // namespace facefactor::python

NB_MODULE(_core, module) { // NOLINT(performance-unnecessary-value-param): the macro declares the parameter
    using namespace facefactor;
    nanobind::register_exception_translator(python::translateError);
    python::generateProductKernels();
    python::bindInputs(module);
    python::bindMethods(module);
    python::bindNmf(module);
    python::bindSurvey(module);
    module.def("get_version", getVersion);
    module.def("get_thread_count", getThreadCount);
    module.def("compute_cmc", [](const python::InputArray& scores, std::vector<int> trueLabels) {
        return computeCmc({python::toMatrix(scores), std::move(trueLabels)});
    });
}
