#pragma once

#include "core/report/charts/chart.h"
#include "core/report/charts/rank_diagram.h"

#include <QImage>
#include <QRectF>
#include <QStringList>

#include <variant>

namespace facefactor {

struct ImageBlock {
    QString title;
    std::vector<QImage> images{};
    /// The text below each image, of up to two lines. Only an ExplanationSheet draws it.
    QStringList captions{};
};

/// Face or basis images, all drawn at the same size.
struct ImageSheet {
    enum class Layout {
        /// Each block is a grid with its title below; the grids are arranged side by side.
        Grids,
        /// Each block is one row with its title above, so that corresponding images share a column.
        Rows
    };

    Layout layout = Layout::Grids;
    std::vector<ImageBlock> blocks{};
};

/// Feature vectors as rows of bars on one scale. Row i has the color of series i.
struct CodeBars {
    QString title{};
    /// Up to two lines for each row.
    QStringList rowNames{};
    /// Rows x features.
    Matrix values{};
    /// The label of each highlighted column, by its index.
    std::map<int, QString> markedColumns{};

    /// The part of `area`, which holds all the bars, that `column` takes.
    [[nodiscard]] QRectF getColumnRect(const QRectF& area, int column) const;
    /// The bar of each column of `row`.
    [[nodiscard]] std::vector<QRectF> layOutRow(const QRectF& area, int row) const;
};

/// One face, from its image to its name.
struct ExplanationSheet {
    QString headline{};
    QString summary{};
    /// As tested, preprocessed and reconstructed.
    ImageBlock face{};
    CodeBars codes{};
    /// The bases that decided or, for features without bases, the regions.
    ImageBlock evidence{};
    ImageBlock nearest{};
};

/// Any exportable figure.
using Figure = std::variant<CurveChart, HeatmapChart, ImageSheet, ExplanationSheet, RankDiagram>;

/// Maps `values` in [0, 1] to black through white.
QImage makeGrayscaleImage(const Image& values);

/// `face` with an orange tint in proportion to `regions`. Both are in [0, 1], and may differ in size.
QImage tintRegions(const Image& face, const Image& regions);

} // namespace facefactor
