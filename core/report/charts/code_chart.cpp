#include "core/report/charts/code_chart.h"

#include "core/estimators/classifiers/similarity.h"
#include "core/linalg/columns.h"
#include "core/report/inspection/run_faces.h"

#include <algorithm>
#include <numeric>
#include <ranges>

namespace facefactor {

OrderedCodes orderCodesByPerson(const Model& model) {
    constexpr Index maxColumnCount = 1000;
    const FitResult& fit = model.pipeline.getFitResult();
    const auto personCount = static_cast<int>(model.gallery.getPeople().size());
    const auto getPerson = [&](int image) { return model.gallery.getImages()[image].person; };
    Indices images;
    for (int image = 0; image < std::min<Index>(fit.codes.cols(), model.gallery.getState().trainingImageCount);
         ++image) {
        if (personCount == 0 || getPerson(image) != unlabeled)
            images.push_back(image);
    }
    if (images.empty() || fit.codes.rows() == 0)
        return {};
    std::ranges::stable_sort(images, {}, getPerson);

    OrderedCodes ordered{Indices(fit.codes.rows())};
    std::ranges::iota(ordered.bases, 0);
    for (const int index : makeEvenlySpacedIndices(std::ssize(images), std::min(std::ssize(images), maxColumnCount)))
        ordered.images.push_back(images[index]);
    if (personCount > 0 && !fit.bases.isSigned) {
        const Matrix means =
            computeClassMeans(gatherColumns(fit.codes, images),
                              std::ranges::to<Indices>(images | std::views::transform(getPerson)), personCount);
        Indices peakPeople(means.rows());
        for (Index basis = 0; basis < means.rows(); ++basis)
            means.row(basis).maxCoeff(&peakPeople[basis]);
        std::ranges::stable_sort(ordered.bases, {}, [&](int basis) { return peakPeople[basis]; });
    }
    ordered.values = fit.codes(ordered.bases, ordered.images);
    return ordered;
}

HeatmapChart makeCodeChart(const Model& model, OrderedCodes codes) {
    auto& [bases, images, values] = codes;
    HeatmapChart chart{.xTitle = model.gallery.getPeople().empty() ? "Training images" : "Training images, by person",
                       .yTitle = "Basis",
                       .columns = Strings(images.size()),
                       .values = std::move(values)};
    for (const int basis : bases)
        chart.rows.push_back(std::to_string(basis + 1));
    for (std::size_t first = 0, column = 0; column < images.size(); ++column) {
        const std::string name = getGalleryPersonName(model, images[column]);
        if (column + 1 == images.size() || getGalleryPersonName(model, images[column + 1]) != name) {
            chart.columns[(first + column) / 2] = name;
            first = column + 1;
        }
    }
    return chart;
}

} // namespace facefactor
