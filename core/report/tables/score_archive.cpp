#include "core/report/tables/score_archive.h"

#include "core/base/cancellation.h"
#include "core/experiment/sweep/cell_queries.h"
#include "core/io/files/atomic_file.h"
#include "core/io/storage/npy.h"
#include "core/io/storage/zip.h"

#include <format>
#include <limits>
#include <ranges>

namespace facefactor {
namespace {

/// Adds arrays with a row for each probe of each split, under names that start with `prefix`.
void addCellScores(ZipMembers& members, const std::string& prefix, const Dataset& dataset, const CellResult& result) {
    Index probeCount = 0;
    for (const SplitResult& split : result.splits)
        probeCount += std::ssize(split.split.test);
    Matrix scores = Matrix::Constant(probeCount, std::ssize(dataset.people), std::numeric_limits<float>::quiet_NaN());
    Eigen::VectorXi splitIndices(probeCount);
    Eigen::VectorXi images(probeCount);
    Eigen::VectorXi labels(probeCount);
    Index row = 0;
    for (int splitIndex = 0; const SplitResult& split : result.splits) {
        scores(Eigen::seqN(row, split.scores.values.cols()), split.people) = split.scores.values.transpose();
        for (const int sample : split.split.test) {
            splitIndices(row) = splitIndex;
            images(row) = sample;
            labels(row++) = dataset.samples[sample].person;
        }
        ++splitIndex;
    }
    members[prefix + "scores.npy"] = encodeNpy(scores);
    members[prefix + "split.npy"] = encodeNpy(splitIndices);
    members[prefix + "image.npy"] = encodeNpy(images);
    members[prefix + "label.npy"] = encodeNpy(labels);
}

} // namespace

void exportScoreArchive(const std::filesystem::path& path, const SweepResults& sweep, const std::string& provenance) {
    constexpr const char* provenanceMember = "settings.txt";
    ZipMembers members;
    Strings titles;
    Eigen::VectorXi datasetNumbers(std::ssize(sweep.cells));
    for (int cell = 0; cell < std::ssize(sweep.cells); ++cell) {
        throwIfCanceled();
        titles.push_back(formatCellTitle(sweep, cell));
        datasetNumbers(cell) = sweep.cells[cell].datasetIndex + 1;
        if (const CellResult* result = findTestedResult(sweep, cell))
            addCellScores(members, std::format("cell{}_", cell + 1), *getCellDataset(sweep, cell), *result);
    }
    if (members.empty())
        throw Error("No cell has scores: none has finished with a tested image.");
    members["cell_titles.npy"] = encodeTextNpy(titles);
    members["cell_datasets.npy"] = encodeNpy(datasetNumbers);
    for (int number = 1; const SweepDataset& entry : listSweepDatasets(sweep)) {
        members[std::format("dataset{}_classes.npy", number)] = encodeTextNpy(entry.dataset->people);
        members[std::format("dataset{}_images.npy", number++)] =
            encodeTextNpy(std::ranges::to<Strings>(entry.dataset->samples | std::views::transform(&Sample::name)));
    }
    members[provenanceMember] = provenance;
    writeAtomically(path, [&](QIODevice& device) { writeZip(device, members, provenanceMember); });
}

} // namespace facefactor
