#include "ui/pages/bases/basis_detail.h"

#include "core/report/inspection/run_faces.h"
#include "ui/pages/bases/basis_pane.h"
#include "ui/pages/bases/basis_rendering.h"
#include "ui/pages/bases/lazy_tile_view.h"
#include "ui/style/images.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

namespace facefactor {
namespace {

constexpr int topFaceColumnCount = 4;
constexpr int topFaceRowCount = 2;
constexpr QSize topFaceSize(50, 60);

LazyTiles makeTopFaceTiles(const std::shared_ptr<const Model>& model, int basis) {
    const Indices topImages = findTopActivatingImages(*model, basis, topFaceColumnCount * topFaceRowCount);
    return {.count = static_cast<int>(topImages.size()),
            .render = [=](int row) { return toQImage(model->gallery.getImages()[topImages[row]].thumbnail); },
            .label = [=](int row) { return QString::fromStdString(getGalleryPersonName(*model, topImages[row])); },
            .description =
                [=](int row) {
                    return BasisDetail::tr("%1\nCoefficient: %2")
                        .arg(QString::fromStdString(model->gallery.getImages()[topImages[row]].name),
                             QString::number(model->pipeline.getFitResult().codes(basis, topImages[row]), 'g', 3));
                }};
}

} // namespace

BasisDetail::BasisDetail()
    : placeholder_(makeHintLabel(tr("Click a basis to enlarge it and see the faces that use it most."))),
      content_(new QWidget), title_(makeHeadingLabel()), image_(new ScaledImageView(tr("Enlarged basis"))),
      scores_(makePlainLabel()), topFacesTitle_(makeHintLabel()),
      topFaces_(new LazyTileView(tr("Faces that use this basis most"))) {
    placeholder_->setAlignment(Qt::AlignCenter);
    placeholder_->setMargin(16);
    topFaces_->setImageSize(topFaceSize);
    topFaces_->setSelectionMode(QAbstractItemView::NoSelection);
    topFaces_->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    const QSize cell = topFaces_->cellSize(topFaceSize);
    topFaces_->setFixedHeight(topFaceRowCount * cell.height() + 6);
    setFixedWidth(topFaceColumnCount * cell.width() + 6);

    auto* column = makeColumnLayout(content_, title_, Stretched{image_}, scores_, topFacesTitle_, topFaces_);
    column->setContentsMargins({});
    auto* layout = makeColumnLayout(this, placeholder_, content_);
    layout->setContentsMargins({});
}

void BasisDetail::showSelectedBasis(const BasisPane& pane) {
    const int basis = pane.selectedBasis();
    const QImage image = pane.image(basis);
    placeholder_->setVisible(image.isNull());
    content_->setVisible(!image.isNull());
    if (image.isNull())
        return;
    title_->setText(tr("Basis %1").arg(basis + 1));
    image_->setImage(image);
    scores_->setText(BasisPane::formatScores(pane.scores(), basis).join('\n'));

    const std::shared_ptr<const Model> model = pane.entry().run ? pane.entry().run->model : nullptr;
    const bool hasCodes = model && hasBasisCodes(*model) && basis < model->pipeline.getFitResult().codes.rows();
    topFaces_->setTiles(hasCodes ? makeTopFaceTiles(model, basis) : LazyTiles{});
    const bool hasTopFaces = topFaces_->model()->rowCount() > 0;
    topFaces_->setVisible(hasTopFaces);
    if (!model)
        topFacesTitle_->setText(tr("The faces that use it appear when training ends."));
    else if (!hasCodes)
        topFacesTitle_->setText(tr("This model does not record which faces use it."));
    else
        topFacesTitle_->setText(hasTopFaces ? tr("Training faces that use it most") : tr("No training face uses it."));
}

} // namespace facefactor
