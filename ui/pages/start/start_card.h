#pragma once

#include <QAbstractButton>

namespace facefactor {

/// A button with a picture above the text and status tip of the action that it triggers.
class StartCard : public QAbstractButton {
    Q_OBJECT

public:
    explicit StartCard(QAction* action);

    void setImage(const QImage& image);
    [[nodiscard]] const QImage& image() const { return image_; }

protected:
    void paintEvent(QPaintEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    QImage image_;
};

} // namespace facefactor
