#include "app/cli/sweep_output_writer.h"

#include "core/base/parallel.h"
#include "core/io/files/qt_text.h"
#include "core/io/models/model_file.h"
#include "core/report/figures/figure_export.h"
#include "core/report/tables/result_export.h"
#include "core/report/tables/sweep_tables.h"

#include <QDir>
#include <QRegularExpression>

#include <algorithm>
#include <array>
#include <format>

namespace facefactor::cli {
namespace {

constexpr std::array tableNames{"results.csv", "results.tex", "results.md", "report.html"};

constexpr const char* scoreArchiveName = "scores.npz";

/// Each subdirectory is named after the option that writes it.
constexpr std::array cellDirectories{std::pair{"scores", &resultFiles}, std::pair{"factors", &factorFiles},
                                     std::pair{"figures", &figureFiles}};

std::vector<std::filesystem::path> listCellFiles(const std::filesystem::path& directory) {
    static const QRegularExpression generatedName(
        R"(^cell\d+(\.mat|(-split\d+)?\.csv|-settings\.txt)$|)"
        R"(^((accuracy|nmi)(-.+)?|heat-map|cmc|roc|det|convergence(-seconds)?|by-attribute|bases|rebuilt|)"
        R"(by-false-(non-)?match-rate|critical-difference(-\d+)?))"
        R"(\.(pdf|svg|png)$)");
    std::vector<std::filesystem::path> paths;
    for (const QString& name :
         QDir(fromPath(directory)).entryList(QDir::AllEntries | QDir::System).filter(generatedName))
        paths.push_back(directory / toPath(name));
    return paths;
}

} // namespace

SweepOutputWriter::SweepOutputWriter(std::filesystem::path directory, const ExperimentFile& file,
                                     const Arguments& arguments)
    : directory_(std::move(directory)), inputs_{toPath(arguments.getOperands().constFirst())}, arguments_(arguments) {
    std::vector sources{file.dataset, file.testSet};
    for (const ExperimentDataset& entry : file.otherDatasets)
        sources.emplace_back(entry.source);
    for (const auto& source : sources) {
        const auto [path, options] = source.value_or(DatasetSource{});
        inputs_.insert(inputs_.end(), {path, options.labelFile.value_or(""), options.attributeFile.value_or("")});
    }
    for (const char* name : tableNames)
        validateOutputPath(directory_ / name, resultFiles);
    if (arguments.isSet("scores-npz"))
        validateOutputPath(directory_ / scoreArchiveName, resultFiles);
    for (const auto& [name, kind] : cellDirectories) {
        if (!arguments.isSet(name))
            continue;
        for (const auto& path : listCellFiles(directory_ / name))
            validateOutputPath(path, *kind);
    }
}

bool SweepOutputWriter::isInput(const std::filesystem::path& path) const {
    std::error_code ignoredError;
    return std::ranges::any_of(inputs_, [&](const auto& input) { return equivalent(input, path, ignoredError); });
}

void SweepOutputWriter::validateOutputPath(const std::filesystem::path& path, const FileType& kind) const {
    if (exists(path) && !is_regular_file(path))
        checkWritable(path);
    if (arguments_.isSet("force"))
        return;
    if (isInput(path))
        throw FileTypeMismatchError(
            std::format("'{}' is this command's input. Give -o another folder.", path.string()));
    checkReplaceable(path, kind);
}

void SweepOutputWriter::write(const SweepResults& sweep) const {
    QFile previousTable(fromPath(directory_ / tableNames.front()));
    const bool isUnchanged =
        previousTable.open(QIODevice::ReadOnly) && previousTable.readAll().toStdString() == formatCsvResults(sweep);
    for (const auto& [name, kind] : cellDirectories) {
        for (const auto& path : listCellFiles(directory_ / name)) {
            const bool isGenerated = is_regular_file(path) && !isInput(path) && kind->matches(path);
            if (isGenerated ? !isUnchanged : arguments_.isSet(name) && arguments_.isSet("force"))
                remove(path);
        }
    }
    const auto archivePath = directory_ / scoreArchiveName;
    if (!isUnchanged && !isInput(archivePath) && resultFiles.matches(archivePath))
        remove(archivePath);
    for (const char* name : tableNames)
        exportResults(directory_ / name, sweep);
    if (arguments_.isSet("scores-npz") && findBestCell(sweep))
        exportResults(archivePath, sweep);
    parallelFor(std::ssize(sweep.cells), [&](Index index) {
        const auto cell = static_cast<int>(index);
        const auto prepareCellPath = [&](const char* subdirectory, const char* suffix) {
            std::filesystem::create_directories(directory_ / subdirectory);
            return directory_ / subdirectory / std::format("cell{}{}", cell + 1, suffix);
        };
        if (arguments_.isSet("scores") &&
            (findTestedResult(sweep, cell) != nullptr || sweep.results[cell]->pairSummary))
            exportBobScores(prepareCellPath("scores", ".csv"), sweep, cell);
        if (arguments_.isSet("factors") && !sweep.results[cell]->hasFailed())
            exportFactors(*makeRunFromCell(sweep, cell, Monitor::silent()).model, prepareCellPath("factors", ".mat"));
    });
}

} // namespace facefactor::cli
