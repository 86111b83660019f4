#include "ui/widgets/image_grid.h"

#include <QMouseEvent>
#include <QPainter>

#include <algorithm>

namespace facefactor {

ImageGrid::ImageGrid(const QString& name, int columns) : columns_(columns) {
    setObjectName(name);
    setAccessibleName(name);
    setMinimumSize(80, 60);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

void ImageGrid::setImages(std::vector<CaptionedImage> images, const QString& message) {
    images_ = std::move(images);
    cells_.clear();
    QStringList captions;
    for (const CaptionedImage& image : images_)
        captions << image.caption;
    setAccessibleDescription(images_.empty() ? message : captions.join(' ').trimmed());
    update();
}

void ImageGrid::setClickHandler(std::function<void(int)> onClicked) {
    onClicked_ = std::move(onClicked);
    setCursor(Qt::PointingHandCursor);
}

void ImageGrid::mousePressEvent(QMouseEvent* event) {
    const auto cell = std::ranges::find_if(cells_, [&](const QRect& rect) { return rect.contains(event->pos()); });
    if (onClicked_ && event->button() == Qt::LeftButton && cell != cells_.end())
        onClicked_(static_cast<int>(cell - cells_.begin()));
    else
        QWidget::mousePressEvent(event);
}

void ImageGrid::paintEvent(QPaintEvent* /*event*/) {
    constexpr int gap = 4;
    QPainter painter(this);
    if (images_.empty()) {
        painter.setPen(palette().color(QPalette::PlaceholderText));
        painter.drawText(rect(), Qt::AlignCenter | Qt::TextWordWrap, accessibleDescription());
        return;
    }
    const auto count = static_cast<int>(images_.size());
    const int lines = images_.back().caption.contains('\n') ? 2 : 1;
    const int captionHeight = images_.front().caption.isEmpty() ? 0 : lines * fontMetrics().height() + 2;
    const auto computeCellSize = [&](int columns) {
        return QSize(width() / columns - gap, height() / ((count + columns - 1) / columns) - gap - captionHeight);
    };
    const auto computeImageSize = [&](int columns) {
        return images_.front().image.size().scaled(computeCellSize(columns), Qt::KeepAspectRatio);
    };
    int columns = std::max(columns_, 1);
    for (int candidate = 2; columns_ == 0 && candidate <= count; ++candidate)
        columns = computeImageSize(candidate).width() > computeImageSize(columns).width() ? candidate : columns;
    // Uncaptioned images are a subset; an incomplete last row is omitted, because it would suggest the full set.
    const int drawn = captionHeight == 0 && count > 2 * columns ? count - count % columns : count;
    // A caption may be wider than its image.
    const QSize availableSize(captionHeight > 0 ? computeCellSize(columns).width() : computeImageSize(columns).width(),
                              computeImageSize(columns).height());
    const int top =
        captionHeight > 0 ? 0 : (height() - (drawn + columns - 1) / columns * (availableSize.height() + gap)) / 2;
    const int left = (width() - columns * (availableSize.width() + gap) + gap) / 2;
    painter.setRenderHint(QPainter::SmoothPixmapTransform);
    cells_.clear();
    for (int i = 0; i < drawn; ++i) {
        const auto [row, column] = std::div(i, columns);
        const QRect cell(
            {left + column * (availableSize.width() + gap), top + row * (availableSize.height() + gap + captionHeight)},
            availableSize);
        cells_ << cell;
        QRect target({}, images_[i].image.size().scaled(availableSize, Qt::KeepAspectRatio));
        target.moveCenter(cell.center());
        painter.drawImage(target, images_[i].image);
        QStringList caption = images_[i].caption.split('\n');
        for (QString& line : caption)
            line = fontMetrics().elidedText(line, Qt::ElideMiddle, cell.width() + gap);
        painter.drawText(QRect(cell.left() - gap / 2, cell.bottom() + 1, cell.width() + gap, captionHeight),
                         Qt::AlignHCenter, caption.join('\n'));
    }
}

} // namespace facefactor
