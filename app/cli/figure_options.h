#pragma once

#include "app/cli/arguments.h"
#include "core/report/figures/figure_export.h"
#include "core/report/figures/run_figures.h"

namespace facefactor::cli {

/// --columns, --x-scale and --y-scale.
Options makePrintOptions();
/// The print options and --format.
Options makeFigureOptions();

PrintOptions parsePrintOptions(const Arguments& arguments);

/// Writes figures into a directory. The constructor throws for an invalid option, so that it fails before any work.
class FigureWriter {
public:
    FigureWriter(std::filesystem::path directory, const Arguments& arguments);

    /// Returns the paths of the written files.
    [[nodiscard]] Strings write(const std::vector<NamedFigure>& figures, const QStringList& provenance) const;

private:
    std::filesystem::path directory_;
    PrintOptions options_;
    std::string format_;
    bool isForced_;
};

} // namespace facefactor::cli
