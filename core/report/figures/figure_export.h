#pragma once

#include "core/io/files/atomic_file.h"
#include "core/report/figures/drawing.h"
#include "core/report/figures/figure.h"

#include <QStringList>

namespace facefactor {

// PDF and PNG need a QGuiApplication, for its fonts.

struct PrintOptions {
    /// The width in journal columns: 1 is 84 mm, and 2 is 174 mm.
    int columns = 1;
    /// Overrides the chart's own scale, if set.
    std::optional<bool> isLogarithmicX{};
    std::optional<bool> isLogarithmicY{};
};

inline constexpr std::array figureFormats{"pdf", "svg", "png"};

/// Matches the files that exportFigure() writes.
extern const FileType figureFiles;

bool isEmpty(const Figure& figure);

/// One unit of `painter` is a point of the drawing.
void paintShapes(QPainter& painter, const Drawing& drawing);

QImage renderFigure(const Figure& figure, const PrintOptions& options, int dotsPerInch);

/// The suffix of `path` selects PDF, SVG or PNG (600 dpi). `provenance` is stored in the file's metadata.
void exportFigure(const Figure& figure, const PrintOptions& options, const QStringList& provenance,
                  const std::filesystem::path& path);

} // namespace facefactor
