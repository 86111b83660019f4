#include "ui/pages/start/start_card.h"

#include <QAction>
#include <QKeyEvent>
#include <QPainter>
#include <QPainterPath>

namespace facefactor {
namespace {

constexpr QSize cardImageSize(384, 160);

} // namespace

StartCard::StartCard(QAction* action) {
    setObjectName(action->objectName());
    setText(action->iconText());
    setAccessibleDescription(action->statusTip());
    setAttribute(Qt::WA_Hover);
    setCursor(Qt::PointingHandCursor);
    setFixedSize(cardImageSize.width(), cardImageSize.height() + fontMetrics().height() * 11 / 2);
    connect(this, &QAbstractButton::clicked, action, &QAction::trigger);
}

void StartCard::setImage(const QImage& image) {
    image_ = image.scaledToHeight(qRound(cardImageSize.height() * devicePixelRatioF()), Qt::SmoothTransformation);
    update();
}

void StartCard::paintEvent(QPaintEvent* /*event*/) {
    constexpr int padding = 12;
    QPainter painter(this);
    painter.setRenderHints(QPainter::Antialiasing | QPainter::SmoothPixmapTransform);
    QPainterPath outline;
    outline.addRoundedRect(QRectF(rect()).adjusted(1.5, 1.5, -1.5, -1.5), 8, 8);
    painter.fillPath(outline, palette().base());
    painter.setClipPath(outline);
    painter.drawImage(QRect(0, 0, width(), cardImageSize.height()), image_);
    painter.setClipping(false);
    painter.strokePath(outline, hasFocus() || underMouse() ? QPen(palette().highlight(), 3) : QPen(palette().mid(), 1));

    const QRect textRect = rect().adjusted(padding, cardImageSize.height() + padding, -padding, 0);
    QFont titleFont = font();
    titleFont.setBold(true);
    titleFont.setPointSizeF(1.4 * titleFont.pointSizeF());
    painter.setPen(palette().color(QPalette::Text));
    painter.drawText(textRect.adjusted(0, QFontMetrics(titleFont).height() + 4, 0, 0), Qt::TextWordWrap,
                     accessibleDescription());
    painter.setFont(titleFont);
    painter.drawText(textRect, Qt::TextSingleLine, text());
}

void StartCard::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
        click();
    else
        QAbstractButton::keyPressEvent(event);
}

} // namespace facefactor
