#include "ui/pages/recognition/image_row.h"

#include "ui/widgets/labels.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

namespace facefactor {

ImageRow::ImageRow(const QString& title, QWidget* parent) : QWidget(parent) {
    setAccessibleName(title);
    setMinimumSize(220, 2 * fontMetrics().height() + 14);
    setMaximumHeight(185);
}

void ImageRow::setImages(std::vector<CaptionedImage> images) {
    images_ = std::move(images);
    QStringList captions;
    for (const CaptionedImage& image : images_)
        captions << image.caption;
    setAccessibleDescription(captions.join(", "));
    update();
}

QRect ImageRow::cell(int index) const {
    const int top = fontMetrics().height() + 2;
    return {index * (width() / 4), top, width() / 4 - 4, height() - top};
}

void ImageRow::paintEvent(QPaintEvent* /*event*/) {
    if (images_.empty())
        return;
    const int captionLines = height() > 6 * fontMetrics().height() ? 2 : 1;
    QPainter painter(this);
    painter.setRenderHint(QPainter::SmoothPixmapTransform);
    for (int i = 0; i < std::ssize(images_); ++i) {
        const QRect availableSize = cell(i).adjusted(0, 0, 0, -captionLines * fontMetrics().height());
        const QSize size = images_[i].image.size().scaled(availableSize.size(), Qt::KeepAspectRatio);
        painter.drawImage(QRect(availableSize.topLeft(), size), images_[i].image);
        const QString caption = QString(images_[i].caption).replace('_', ' ');
        const bool fits = captionLines == 1 || fontMetrics().horizontalAdvance(caption) <= availableSize.width();
        const QStringList lines =
            fits ? QStringList{caption} : QStringList{caption.section(' ', 0, 0), caption.section(' ', 1)};
        for (int top = size.height(); const QString& line : lines) {
            painter.drawText(cell(i).adjusted(0, top, 0, 0), Qt::AlignLeft,
                             fontMetrics().elidedText(line, Qt::ElideMiddle, availableSize.width()));
            top += fontMetrics().height();
        }
    }
    painter.setPen(palette().color(QPalette::PlaceholderText));
    painter.drawText(rect(), Qt::AlignLeft, accessibleName());
}

bool ImageRow::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    for (int i = 0; i < std::ssize(images_); ++i) {
        if (cell(i).contains(help->pos()))
            QToolTip::showText(help->globalPos(), makePlainToolTip(images_[i].toolTip), this, cell(i));
    }
    return true;
}

} // namespace facefactor
