#include "ui/pages/dataset/face_tile.h"

#include "ui/style/face_pixmap.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

namespace facefactor {

FaceTile::FaceTile(QSize box) : image_(new QLabel), caption_(makeHintLabel()) {
    image_->setFixedSize(box);
    image_->setAlignment(Qt::AlignCenter);
    caption_->setAlignment(Qt::AlignHCenter | Qt::AlignTop);
    setFixedWidth(box.width());
    auto* layout = makeColumnLayout(this, image_, Stretched{caption_});
    layout->setContentsMargins({});
    layout->setSpacing(2);
}

void FaceTile::setFace(const Image& image, const QString& caption) {
    image_->setPixmap(makeFacePixmap(image, image_->size(), devicePixelRatioF()));
    image_->setAccessibleName(caption);
    caption_->setText(caption);
    caption_->setHidden(caption.isEmpty());
}

void FaceTile::setColorImage(const QImage& image) {
    image_->setPixmap(makeFacePixmap(image, image_->size(), devicePixelRatioF()));
}

} // namespace facefactor
