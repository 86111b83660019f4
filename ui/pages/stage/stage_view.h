#pragma once

#include "ui/pages/stage/stage_painter.h"

#include <QWidget>

namespace facefactor {

/// Displays a StageContent, and reports the mouse and arrow keys on its photo.
class StageView : public QWidget {
    Q_OBJECT

public:
    explicit StageView(StageMode mode);

    [[nodiscard]] const StageContent& content() const { return content_; }
    /// Also clears the message.
    void setFrame(StageFrame frame);
    void setBasisCount(int count);
    void setMessage(const QString& message);
    void setSubtitle(const QString& subtitle);
    /// As last painted.
    [[nodiscard]] QRectF photoRect() const { return photoRect_; }

signals:
    /// Positions and offsets are in the coordinates in which the face's box is the unit square.
    void photoPressed(QPointF position);
    void photoDragged(QPointF offset);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    /// Clamps `position` to the photo. Unset without a face.
    [[nodiscard]] std::optional<QPointF> mapToFace(QPointF position) const;
    void refresh();

    StageContent content_;
    QRectF photoRect_;
    /// The previous mouse position of the current drag, in face coordinates.
    std::optional<QPointF> dragPosition_;
};

} // namespace facefactor
