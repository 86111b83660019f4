#include "core/report/figures/imputation_figures.h"

#include "core/data/image_operations.h"
#include "core/io/files/qt_text.h"
#include "core/linalg/columns.h"

namespace facefactor {

QImage renderImputedImage(const Imputation& imputation, const Matrix& images, Index column) {
    const Image values = reshapeToImage(images.col(column), imputation.imageSize);
    QImage image = makeGrayscaleImage(values / std::max(imputation.filled.col(column).maxCoeff(), 1.0F))
                       .convertToFormat(QImage::Format_RGB32);
    for (int x = 0; x < image.width(); ++x) {
        for (int y = 0; y < image.height(); ++y) {
            if (std::isnan(values(y, x)))
                image.setPixelColor(x, y, QColor(seriesColors.front()));
        }
    }
    return image;
}

ImageSheet makeImputationSheet(const std::vector<PlottedRun>& runs) {
    constexpr Index maxFaceCount = 12;
    ImageSheet sheet{ImageSheet::Layout::Rows};
    Matrix lastGiven;
    for (const PlottedRun& plotted : runs) {
        const std::vector<Imputation> imputations = imputeRun(*plotted.run);
        if (imputations.empty())
            continue;
        const Imputation& shown = imputations.back();
        const auto addRow = [&](const std::string& title, const Matrix& images) {
            ImageBlock& row = sheet.blocks.emplace_back(toQString(title));
            for (const int column : makeEvenlySpacedIndices(images.cols(), std::min(images.cols(), maxFaceCount)))
                row.images.push_back(renderImputedImage(shown, images, column));
        };
        const std::optional<ImputationError> error = shown.measureError();
        // Runs on the same images share the first two rows.
        if (Matrix given = fillWithMean(shown.given);
            getImageSize(given) != getImageSize(lastGiven) || given != lastGiven) {
            if (error)
                addRow("Clean", shown.clean);
            addRow("With missing pixels", shown.given);
            lastGiven = std::move(given);
        }
        addRow("Filled in by " + plotted.title + (error ? ": " + describe(*error) : ""), shown.filled);
    }
    return sheet;
}

} // namespace facefactor
