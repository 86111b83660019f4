#include "ui/pages/stage/stage_view.h"

#include "ui/models/photo_identification.h"

#include <QtEvents>

#include <utility>

namespace facefactor {

StageView::StageView(StageMode mode) : content_{.mode = mode} {
    setAccessibleName(tr("Stage. The arrow keys move the occlusion."));
    setFocusPolicy(Qt::StrongFocus);
    setMouseTracking(true);
    setMinimumSize(600, 300);
}

void StageView::setFrame(StageFrame frame) {
    content_.frame = std::move(frame);
    setMessage({});
}

void StageView::setBasisCount(int count) {
    content_.basisCount = count;
    refresh();
}

void StageView::setMessage(const QString& message) {
    content_.message = message;
    refresh();
}

void StageView::setSubtitle(const QString& subtitle) {
    content_.subtitle = subtitle;
    refresh();
}

void StageView::refresh() {
    const StageFrame& frame = content_.frame;
    setAccessibleDescription(frame.model && content_.mode == StageMode::Identification
                                 ? explainDecision(*frame.model, frame.result)
                                 : formatStageHeadline(content_));
    update();
}

void StageView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    photoRect_ = StagePainter(painter, QRectF(rect()).adjusted(8, 0, -8, -8), palette(), content_).paint();
    if (hasFocus() && !photoRect_.isNull()) {
        painter.setPen(QPen(palette().highlight(), 2));
        painter.setBrush(Qt::NoBrush);
        painter.drawRect(photoRect_.adjusted(-3, -3, 3, 3));
    }
}

std::optional<QPointF> StageView::mapToFace(QPointF position) const {
    const StagePhoto& photo = content_.frame.photo;
    if (!photo.face || photoRect_.isEmpty())
        return std::nullopt;
    const QPointF clamped(std::clamp(position.x(), photoRect_.left(), photoRect_.right()),
                          std::clamp(position.y(), photoRect_.top(), photoRect_.bottom()));
    return computeFaceTransform(*photo.face)
        .inverted()
        .map((clamped - photoRect_.topLeft()) * photo.image.width() / photoRect_.width());
}

void StageView::mousePressEvent(QMouseEvent* event) {
    if (event->button() != Qt::LeftButton || !photoRect_.contains(event->position()))
        return;
    dragPosition_ = mapToFace(event->position());
    if (dragPosition_)
        emit photoPressed(*dragPosition_);
}

void StageView::mouseMoveEvent(QMouseEvent* event) {
    const auto position = mapToFace(event->position());
    setCursor(position && photoRect_.contains(event->position()) ? Qt::OpenHandCursor : Qt::ArrowCursor);
    if (position && dragPosition_) {
        const QPointF offset = *position - *dragPosition_;
        dragPosition_ = position;
        emit photoDragged(offset);
    }
}

void StageView::mouseReleaseEvent(QMouseEvent* /*event*/) {
    dragPosition_.reset();
}

void StageView::keyPressEvent(QKeyEvent* event) {
    constexpr double step = 0.05;
    const QHash<int, QPointF> offsets{
        {Qt::Key_Left, {-step, 0}}, {Qt::Key_Right, {step, 0}}, {Qt::Key_Up, {0, -step}}, {Qt::Key_Down, {0, step}}};
    if (offsets.contains(event->key()))
        emit photoDragged(offsets[event->key()]);
    else
        QWidget::keyPressEvent(event);
}

} // namespace facefactor
