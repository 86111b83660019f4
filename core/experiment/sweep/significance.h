#pragma once

#include "core/estimators/metrics/significance_tests.h"
#include "core/experiment/sweep/sweep_results.h"

#include <array>

namespace facefactor {

struct PairedTestSpec {
    PairedTest test;
    /// The name in experiment files, JSON and CSV.
    const char* id;
    const char* title;
};

/// In the order of PairedTest.
inline constexpr auto pairedTestSpecs = std::to_array<PairedTestSpec>({{PairedTest::CorrectedT, "t", "Corrected t"},
                                                                       {PairedTest::Wilcoxon, "wilcoxon", "Wilcoxon"},
                                                                       {PairedTest::McNemar, "mcnemar", "McNemar"}});

const PairedTestSpec& getPairedTestSpec(PairedTest test);
/// Throws an Error that lists the ids.
PairedTest parsePairedTest(std::string_view id);

/// The index of the method that SignificanceOptions::referenceMethod names; none if that is empty. Throws an Error if
/// it names no method, or is an id that several share.
std::optional<int> findReferenceMethod(const Experiment& experiment);

/// Two-sided. Both are unset if the test does not apply, as for the t-test on a single split.
struct PValues {
    std::optional<double> unadjusted{};
    /// After Holm's correction for the comparisons with the same reference.
    std::optional<double> holm{};

    [[nodiscard]] bool isSignificant() const { return holm && *holm < significanceLevel; }
};

/// One cell against the reference cell of its grid point.
struct CellComparison {
    int referenceCell = 0;
    /// The cell's mean accuracy minus the reference's, as a fraction of 1.
    double meanDifference = 0;
    std::array<PValues, pairedTestSpecs.size()> pValues{};

    [[nodiscard]] const PValues& getPValues(PairedTest test) const {
        return pValues.at(static_cast<std::size_t>(test));
    }
};

/// An element for each cell. It is unset for the reference itself, and unless both cells tested the same images.
std::vector<std::optional<CellComparison>> compareWithReference(const SweepResults& sweep);

/// SignificanceOptions::markingTest, or its default for the finished cells.
PairedTest resolveMarkingTest(const SweepResults& sweep);

/// The methods' mean accuracies, or NMI, over all datasets, at one combination of the other axes' values.
struct DatasetComparison {
    /// The values of the other axes, such as "Rank: 40"; empty without any.
    std::string pointTitle{};
    int datasetCount = 0;
    FriedmanTestResult friedman{};
    /// The chosen method, or else the one with the lowest mean rank.
    int referenceMethod = 0;
    /// Wilcoxon's test of each method against the reference, with the datasets as pairs.
    std::vector<PValues> wilcoxon{};
};

/// At the grid point of `cell`. None unless there are two methods and two datasets, and all those cells have results.
std::optional<DatasetComparison> compareAcrossDatasets(const SweepResults& sweep, int cell);

/// The results of compareAcrossDatasets() for every combination of the other axes' values that has one.
std::vector<DatasetComparison> listDatasetComparisons(const SweepResults& sweep);

} // namespace facefactor
