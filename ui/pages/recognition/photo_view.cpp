#include "ui/pages/recognition/photo_view.h"

#include "ui/plots/figure_provider.h"

#include <QApplication>
#include <QKeyEvent>
#include <QLineEdit>
#include <QMouseEvent>
#include <QPainter>

#include <algorithm>
#include <utility>

namespace facefactor {
namespace {

constexpr double handleHitRadius = 9;

/// Boxes are drawn over the photo, so their colors do not follow the theme.
QColor selectBoxColor(const CaptionedBox& box) {
    return box.isMatch ? 0x4dd8a8 : box.isPossibleMatch ? 0xffc04d : 0xd9dde3;
}

QPointF getBoxCenter(const FaceBox& box) {
    return {box.x, box.y};
}

} // namespace

PhotoView::PhotoView(QWidget* parent) : QWidget(parent), nameEditor_(new QLineEdit(this)) {
    nameEditor_->setObjectName("face name");
    nameEditor_->setAccessibleName(tr("Name of this face"));
    nameEditor_->setPlaceholderText(tr("Name, then Enter"));
    nameEditor_->setToolTip(tr("Enter enrols this face under the name; Esc cancels"));
    nameEditor_->hide();
    setMinimumSize(220, 140);
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setAccessibleName(tr("The photo and its faces"));
    setToolTip(tr("Drag a box to move it, a corner to resize it, or the dot to turn it.\n"
                  "Drag elsewhere to draw a new box.\n"
                  "Keys: arrows move, + and − resize, [ and ] turn,\nSpace takes the next box, Delete removes it, "
                  "Enter names it."));
    new FigureProvider(this, [this] {
        const QRect shown = computePhotoTransform().mapRect(QRect(0, 0, size_.width, size_.height));
        ImageSheet sheet;
        if (!image_.isNull())
            sheet.blocks.push_back({{}, {grab(shown).toImage()}});
        return FigureProvider::makeConstantFactory(sheet);
    });
}

void PhotoView::setPhoto(const QImage& image, ImageSize size, ImageSize frame) {
    image_ = image;
    size_ = size;
    frame_ = frame;
    drag_ = {};
    nameEditor_->hide();
    update();
}

void PhotoView::setBoxes(std::vector<CaptionedBox> boxes, int selected) {
    boxes_ = std::move(boxes);
    selected_ = selected;
    update();
}

QTransform PhotoView::computePhotoTransform() const {
    // The margins leave room for the handle and the caption of a box around the whole image.
    const double scale = std::min({(width() - 16.0) / size_.width, (height() - 48.0) / size_.height, 4.0});
    return {scale, 0, 0, scale, (width() - scale * size_.width) / 2, (height() - scale * size_.height) / 2};
}

QPolygonF PhotoView::outline(const FaceBox& box) const {
    return computePhotoTransform().map(
        QPolygonF({getBoxCenter(box.transform(-0.5F, -0.5F)), getBoxCenter(box.transform(0.5F, -0.5F)),
                   getBoxCenter(box.transform(0.5F, 0.5F)), getBoxCenter(box.transform(-0.5F, 0.5F))}));
}

QPointF PhotoView::rotationHandle(const FaceBox& box) const {
    QLineF upwards = computePhotoTransform().map(QLineF(getBoxCenter(box), getBoxCenter(box.transform(0, -0.5F))));
    upwards.setLength(upwards.length() + 13);
    return upwards.p2();
}

void PhotoView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), palette().base());
    painter.setPen(palette().color(hasFocus() ? QPalette::Highlight : QPalette::Mid));
    painter.drawRect(rect().adjusted(0, 0, -1, -1));
    if (image_.isNull()) {
        painter.setPen(palette().color(QPalette::PlaceholderText));
        painter.drawText(rect(), Qt::AlignCenter, tr("Drop a photo here"));
        return;
    }
    painter.setRenderHints(QPainter::Antialiasing | QPainter::SmoothPixmapTransform);
    painter.drawImage(computePhotoTransform().mapRect(QRectF(0, 0, size_.width, size_.height)), image_);
    for (const CaptionedBox& each : boxes_) {
        const FaceBox& box = each.box;
        painter.setTransform(computePhotoTransform().translate(box.x, box.y).rotate(box.degrees));
        painter.drawImage(QRectF(-box.width / 2, -box.height / 2, box.width, box.height), each.overlay);
    }
    painter.resetTransform();
    for (int i = 0; i < std::ssize(boxes_); ++i)
        paintBox(painter, boxes_[i], i == selected_);
    paintCaptions(painter);
}

void PhotoView::paintBox(QPainter& painter, const CaptionedBox& box, bool isSelected) const {
    const QColor color = selectBoxColor(box);
    const QPolygonF corners = outline(box.box);
    painter.setBrush(Qt::NoBrush);
    painter.setPen(QPen(color, isSelected ? 2.5 : 1.2));
    painter.drawPolygon(corners);
    if (isSelected) {
        painter.drawLine((corners[0] + corners[1]) / 2, rotationHandle(box.box));
        painter.setPen(Qt::black);
        painter.setBrush(color);
        painter.drawEllipse(rotationHandle(box.box), 4, 4);
        for (const QPointF& corner : corners)
            painter.drawRect(QRectF(corner - QPointF(3.5, 3.5), QSizeF(7, 7)));
    }
}

void PhotoView::paintCaptions(QPainter& painter) const {
    constexpr int style = Qt::AlignCenter | Qt::TextWordWrap;
    std::vector<QRectF> occupied;
    for (const CaptionedBox& box : boxes_) {
        if (box.caption.isEmpty())
            continue;
        // Captions wrap instead of being elided, and move to avoid those already drawn.
        const QRectF face = outline(box.box).boundingRect();
        const QString& text = box.caption;
        QRectF label = fontMetrics()
                           .boundingRect(0, 0, std::max(qRound(1.3 * face.width()), 80), 0, style, text)
                           .adjusted(-3, 0, 3, 0);
        label.moveLeft(std::max(0.0, std::min(face.center().x() - label.width() / 2, width() - label.width())));
        label.moveTop(std::min(face.bottom() + 2, height() - label.height() - 1));
        for (const double top : {label.top(), face.top() - label.height() - 2, label.bottom() + 1, label.top()}) {
            label.moveTop(top);
            if (top >= 0 &&
                std::ranges::none_of(occupied, [&](const QRectF& other) { return other.intersects(label); }))
                break;
        }
        occupied.push_back(label);
        painter.fillRect(label, selectBoxColor(box));
        painter.setPen(Qt::black);
        painter.drawText(label, style, text);
    }
}

PhotoView::DragState PhotoView::hitTest(QPointF position) const {
    if (image_.isNull())
        return {};
    const QPointF point = computePhotoTransform().inverted().map(position);
    const auto isNear = [&](QPointF handle) { return QLineF(handle, position).length() < handleHitRadius; };
    if (selected_ < std::ssize(boxes_)) {
        const FaceBox& box = boxes_[selected_].box;
        if (isNear(rotationHandle(box)))
            return {DragMode::Rotate, selected_, box, point};
        if (std::ranges::any_of(outline(box), isNear))
            return {DragMode::Resize, selected_, box, point};
    }
    // In reverse order, because later boxes are on top.
    const auto count = static_cast<int>(boxes_.size());
    for (int i = count - 1; i >= 0; --i) {
        if (outline(boxes_[i].box).containsPoint(position, Qt::OddEvenFill))
            return {DragMode::Move, i, boxes_[i].box, point};
    }
    return {DragMode::Draw, count, makeFullImageBox(frame_), point};
}

FaceBox PhotoView::computeDraggedBox(QPointF point) const {
    FaceBox box = drag_.box;
    const QLineF before(getBoxCenter(box), drag_.origin);
    const QLineF after(getBoxCenter(box), point);
    const QPointF shift = point - drag_.origin;
    if (drag_.mode == DragMode::Rotate)
        return box.transform(0, 0, 1, static_cast<float>(std::remainder(after.angleTo(before), 360)));
    if (drag_.mode == DragMode::Resize)
        return box.transform(0, 0, static_cast<float>(after.length() / std::max(before.length(), 1e-3)));
    if (drag_.mode == DragMode::Draw)
        box = box.transform(
            0, 0, static_cast<float>(std::max(std::abs(shift.x()) / box.width, std::abs(shift.y()) / box.height)));
    const QPointF center = drag_.mode == DragMode::Draw ? drag_.origin + shift / 2 : getBoxCenter(box) + shift;
    box.x = static_cast<float>(center.x());
    box.y = static_cast<float>(center.y());
    return box;
}

void PhotoView::requestBoxEdit(int index, FaceBox box) {
    const FaceBox whole = makeFullImageBox(size_);
    box.x = std::clamp(box.x, 0.0F, whole.width);
    box.y = std::clamp(box.y, 0.0F, whole.height);
    if (box.width * computePhotoTransform().m11() >= handleHitRadius &&
        box.width <= 3 * std::max(whole.width, whole.height))
        emit boxEdited(index, box);
}

void PhotoView::openNameEditor(int index) {
    namedBox_ = boxes_[index].box;
    nameEditor_->clear();
    positionNameEditor();
    nameEditor_->show();
    nameEditor_->setFocus();
    emit nameEditorOpened();
}

void PhotoView::positionNameEditor() {
    const QRect face = outline(namedBox_).boundingRect().toRect();
    const QSize size(std::min(22 * fontMetrics().averageCharWidth(), width()), nameEditor_->sizeHint().height());
    nameEditor_->setGeometry({QPoint(std::clamp(face.center().x() - size.width() / 2, 0, width() - size.width()),
                                     std::min(face.bottom() + 2, height() - size.height())),
                              size});
}

void PhotoView::resizeEvent(QResizeEvent* /*event*/) {
    positionNameEditor();
}

void PhotoView::mousePressEvent(QMouseEvent* event) {
    nameEditor_->hide();
    drag_ = event->button() == Qt::LeftButton ? hitTest(event->position()) : DragState{};
    if (drag_.mode == DragMode::Move)
        emit boxSelected(drag_.index);
}

void PhotoView::mouseMoveEvent(QMouseEvent* event) {
    if (drag_.mode != DragMode::None) {
        drag_.hasMoved = drag_.hasMoved || drag_.mode != DragMode::Move ||
                         (event->position() - computePhotoTransform().map(drag_.origin)).manhattanLength() >=
                             QApplication::startDragDistance() / 2.0;
        if (drag_.hasMoved)
            requestBoxEdit(drag_.index, computeDraggedBox(computePhotoTransform().inverted().map(event->position())));
        return;
    }
    constexpr Qt::CursorShape cursorByMode[] = {Qt::ArrowCursor, Qt::SizeAllCursor, Qt::SizeFDiagCursor,
                                                Qt::PointingHandCursor, Qt::CrossCursor};
    setCursor(cursorByMode[static_cast<int>(hitTest(event->position()).mode)]);
}

void PhotoView::mouseReleaseEvent(QMouseEvent* /*event*/) {
    const DragState drag = std::exchange(drag_, {});
    if (drag.mode == DragMode::Move && !drag.hasMoved && drag.index < std::ssize(boxes_) && !boxes_[drag.index].isMatch)
        openNameEditor(drag.index);
}

void PhotoView::keyPressEvent(QKeyEvent* event) {
    constexpr float step = 0.02F;
    const bool isEnter = event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter;
    // The editor passes on the keys that it does not consume.
    if (!nameEditor_->isHidden()) {
        if (isEnter || event->key() == Qt::Key_Escape) {
            setFocus();
            nameEditor_->hide();
        }
        if (const QString name = nameEditor_->text().trimmed(); isEnter && !name.isEmpty())
            emit nameEntered(namedBox_, name);
        return;
    }
    if (selected_ >= std::ssize(boxes_)) {
        event->ignore();
        return;
    }
    const auto getDirection = [&](Qt::Key less, Qt::Key more) {
        return event->key() == less ? -1.0F : event->key() == more ? 1.0F : 0.0F;
    };
    const FaceBox box = boxes_[selected_].box;
    const FaceBox moved =
        box.transform(step * getDirection(Qt::Key_Left, Qt::Key_Right), step * getDirection(Qt::Key_Up, Qt::Key_Down),
                      1 + 2 * step * getDirection(Qt::Key_Minus, Qt::Key_Plus),
                      2 * getDirection(Qt::Key_BracketLeft, Qt::Key_BracketRight));
    if (moved != box)
        requestBoxEdit(selected_, moved);
    else if (event->key() == Qt::Key_Space)
        emit boxSelected((selected_ + 1) % static_cast<int>(boxes_.size()));
    else if (event->key() == Qt::Key_Delete)
        emit boxRemoved(selected_);
    else if (isEnter)
        openNameEditor(selected_);
    else
        event->ignore();
}

} // namespace facefactor
