#include "ui/pages/verification/pair_gallery.h"

#include "core/io/files/qt_text.h"
#include "core/report/figures/verification_figures.h"
#include "ui/widgets/image_grid.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

namespace facefactor {
namespace {

CaptionedImage renderCaptionedPair(const Dataset& dataset, const ScoredPair& pair) {
    constexpr int side = 160;
    QImage image = renderPair(dataset, pair, side);
    if (image.isNull()) {
        // Feature vectors have only their names to show.
        image = QImage(2 * side, 1, QImage::Format_ARGB32);
        image.fill(Qt::transparent);
    }
    const auto getShortName = [&](int sample) {
        const QString name = toQString(dataset.samples[sample].name);
        const QString fileName = name.section('/', -1);
        // The directory is left out if the file's name repeats it, as in LFW.
        return fileName.startsWith(name.section('/', -2, -2)) ? fileName : name.section('/', -2);
    };
    const QString score =
        pair.score == misrankedScore ? PairGallery::tr("misranked") : QString::number(pair.score, 'f', 3);
    return {image, getShortName(pair.first) + '\n' + getShortName(pair.second) + " · " + score};
}

} // namespace

PairGallery::PairGallery(const QString& name) : heading_(makeHeadingLabel()), grid_(new ImageGrid(name)) {
    heading_->setObjectName(name + " heading");
    makeColumnLayout(this, heading_, Stretched{grid_})->setContentsMargins({});
}

void PairGallery::setPairs(const QString& heading, std::shared_ptr<const Dataset> dataset,
                           std::vector<ScoredPair> pairs, const QString& message) {
    job_.cancel();
    heading_->setText(heading);
    if (pairs.empty()) {
        grid_->setImages({}, message);
        return;
    }
    job_.start(
        [dataset = std::move(dataset), pairs = std::move(pairs)](Monitor&) {
            std::vector<CaptionedImage> images;
            images.reserve(pairs.size());
            for (const ScoredPair& pair : pairs)
                images.push_back(renderCaptionedPair(*dataset, pair));
            return images;
        },
        [this](std::vector<CaptionedImage> images) { grid_->setImages(std::move(images)); });
}

} // namespace facefactor
