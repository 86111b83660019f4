#include "ui/pages/bases/basis_rendering.h"

#include "ui/style/images.h"
#include "ui/widgets/labels.h"

#include <QBoxLayout>
#include <QPainter>

namespace facefactor {

QImage renderBasis(const Image& basis, bool isSigned) {
    return renderScaled(basis, isSigned, basis.cwiseAbs().maxCoeff());
}

QImage renderScaled(const Image& image, bool isSigned, float limit) {
    const Image normalized = image / std::max(limit, std::numeric_limits<float>::min());
    if (!isSigned)
        return toQImage(toBytes(normalized));
    // makeDivergingImage() normalizes by the maximum; an extra column of ones fixes that at 1.
    Image pinned = Image::Ones(image.rows(), image.cols() + 1);
    pinned.leftCols(image.cols()) = normalized.cwiseMax(-1.0F).cwiseMin(1.0F);
    return makeDivergingImage(pinned).copy(0, 0, getImageSize(image).width, getImageSize(image).height);
}

QRect drawScaledImage(QPainter& painter, const QRect& area, const QImage& image) {
    QRect target({}, image.size().scaled(area.size(), Qt::KeepAspectRatio));
    target.moveCenter(area.center());
    painter.setRenderHint(QPainter::SmoothPixmapTransform);
    painter.drawImage(target, image);
    return target;
}

ScaledImageView::ScaledImageView(const QString& name) {
    setAccessibleName(name);
    setMinimumSize(40, 48);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

void ScaledImageView::setImage(QImage image) {
    image_ = std::move(image);
    update();
}

void ScaledImageView::paintEvent(QPaintEvent* /*event*/) {
    if (image_.isNull())
        return;
    QPainter painter(this);
    const QRect target = drawScaledImage(painter, rect(), image_);
    painter.setPen(palette().color(QPalette::Mid));
    painter.drawRect(target.adjusted(0, 0, -1, -1));
}

BasisLegend::BasisLegend() : low_(makeHintLabel()), bar_(makePlainLabel()), high_(makeHintLabel()) {
    setAccessibleName(tr("Colour scale"));
    bar_->setFrameShape(QFrame::StyledPanel);
    bar_->setScaledContents(true);
    bar_->setFixedSize(80, 12);
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    for (QLabel* label : {low_, bar_, high_}) {
        label->setWordWrap(false);
        layout->addWidget(label);
    }
}

void BasisLegend::setSigned(bool isSigned) {
    const Image ramp = Eigen::RowVectorXf::LinSpaced(bar_->width(), isSigned ? -1.0F : 0.0F, 1.0F);
    bar_->setPixmap(QPixmap::fromImage(renderBasis(ramp, isSigned)));
    low_->setText(isSigned ? tr("negative") : tr("zero"));
    high_->setText(isSigned ? tr("positive") : tr("peak"));
    setToolTip(isSigned ? tr("White is zero. Each basis is scaled to its own largest value.")
                        : tr("Each basis is scaled to its own largest value."));
}

} // namespace facefactor
