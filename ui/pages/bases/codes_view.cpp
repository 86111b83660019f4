#include "ui/pages/bases/codes_view.h"

#include "core/data/image_operations.h"
#include "core/io/files/qt_text.h"
#include "ui/pages/bases/basis_rendering.h"
#include "ui/plots/person_heat_map.h"
#include "ui/style/images.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

namespace facefactor {

CodesView::CodesView()
    : map_(new PersonHeatMap), description_(makeHintLabel()), basis_(new ScaledImageView(tr("Basis of the row"))),
      face_(new ScaledImageView(tr("Face of the column"))), cell_(makePlainLabel()) {
    cell_->setObjectName("code cell");
    cell_->setAlignment(Qt::AlignHCenter | Qt::AlignTop);
    for (ScaledImageView* view : {basis_, face_})
        view->setFixedHeight(130);
    auto* side = new QWidget;
    side->setFixedWidth(230);
    makeColumnLayout(side, description_, makeRowLayout(nullptr, basis_, face_), Stretched{cell_})
        ->setContentsMargins({});
    makeRowLayout(content(), Stretched{map_}, side)->setSpacing(12);
    connect(map_, &PersonHeatMap::cellHovered, this, &CodesView::showCell);
    connect(&job_, &Job::failed, this, [this](const QString& message) { setEmptyMessage(message); });
}

void CodesView::setModel(std::shared_ptr<const Model> model) {
    if (model && model == model_)
        return;
    model_ = std::move(model);
    codes_ = {};
    job_.cancel();
    setEmptyMessage(model_ ? tr("Ordering the codes…") : tr("The codes appear when training ends."));
    if (isVisible())
        computeCodes();
}

void CodesView::showEvent(QShowEvent* /*event*/) {
    computeCodes();
}

void CodesView::computeCodes() {
    if (!model_ || codes_.values.size() > 0)
        return;
    job_.start([model = model_](Monitor&) { return orderCodesByPerson(*model); },
               [this](OrderedCodes codes) {
                   codes_ = std::move(codes);
                   setEmptyMessage(codes_.values.size() > 0 ? QString() : tr("This method learns no codes."));
                   if (codes_.values.size() == 0)
                       return;
                   map_->setChart(makeCodeChart(*model_, codes_));
                   description_->setText(
                       tr("H: how much each of %1 training images uses each basis. A bright block is a basis that "
                          "belongs to one person.\n\nPoint at a cell to see its basis and its face. The wheel zooms.")
                           .arg(codes_.images.size()));
                   showCell(0, 0);
               });
}

void CodesView::showCell(int row, int column) {
    if (row >= codes_.values.rows() || column >= codes_.values.cols())
        return;
    const BasisImages& bases = model_->pipeline.getFitResult().bases;
    const int basis = codes_.bases[row];
    const GalleryImage& image = model_->gallery.getImages()[codes_.images[column]];
    basis_->setImage(
        basis < bases.images.cols()
            ? renderBasis(reshapeToImage(bases.images.col(basis), model_->pipeline.getInputSize()), bases.isSigned)
            : QImage());
    face_->setImage(toQImage(image.thumbnail));
    cell_->setText(tr("Basis #%1 in %2\nValue: %3")
                       .arg(QString::number(basis + 1), toQString(image.name),
                            QString::number(codes_.values(row, column), 'g', 3)));
}

} // namespace facefactor
