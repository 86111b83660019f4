#pragma once

#include "core/vision/face_box.h"

#include <QImage>
#include <QWidget>

class QLineEdit;

namespace facefactor {

struct CaptionedBox {
    FaceBox box;
    QString caption{};
    bool isMatch = false;
    bool isPossibleMatch = false;
    /// Stretched over the box, on top of the photo; may be null.
    QImage overlay{};
};

/// A photo with face boxes that can be selected, moved, resized, rotated, drawn and deleted by mouse or keyboard. Edits
/// are only emitted as signals; the boxes change on the next setBoxes().
class PhotoView : public QWidget {
    Q_OBJECT

public:
    explicit PhotoView(QWidget* parent = nullptr);

    /// Box coordinates are in pixels of `size`; the image may be downscaled. New boxes get the aspect ratio of `frame`.
    void setPhoto(const QImage& image, ImageSize size, ImageSize frame);
    void setBoxes(std::vector<CaptionedBox> boxes, int selected);
    [[nodiscard]] const std::vector<CaptionedBox>& boxes() const { return boxes_; }
    /// Maps photo coordinates to widget coordinates.
    [[nodiscard]] QTransform computePhotoTransform() const;

signals:
    void boxSelected(int index);
    /// The name is typed in place after a click on a box that is no match, or Enter on any. It is trimmed, and not
    /// empty.
    void nameEntered(const facefactor::FaceBox& box, const QString& name);
    void nameEditorOpened();
    /// An `index` equal to the box count adds a box.
    void boxEdited(int index, const facefactor::FaceBox& box);
    void boxRemoved(int index);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    enum class DragMode { None, Move, Resize, Rotate, Draw };
    struct DragState {
        DragMode mode = DragMode::None;
        int index = 0;
        FaceBox box{};
        /// In the photo's pixels.
        QPointF origin{};
        /// The pointer has left the drag threshold, so this is no click.
        bool hasMoved = false;
    };

    [[nodiscard]] QPolygonF outline(const FaceBox& box) const;
    [[nodiscard]] QPointF rotationHandle(const FaceBox& box) const;
    [[nodiscard]] DragState hitTest(QPointF position) const;
    [[nodiscard]] FaceBox computeDraggedBox(QPointF point) const;
    void paintBox(QPainter& painter, const CaptionedBox& box, bool isSelected) const;
    void paintCaptions(QPainter& painter) const;
    void requestBoxEdit(int index, FaceBox box);
    void openNameEditor(int index);
    void positionNameEditor();

    QImage image_;
    ImageSize size_{1, 1};
    ImageSize frame_{1, 1};
    std::vector<CaptionedBox> boxes_;
    int selected_ = 0;
    DragState drag_;
    QLineEdit* nameEditor_;
    /// The box for which `nameEditor_` was opened.
    FaceBox namedBox_;
};

} // namespace facefactor
