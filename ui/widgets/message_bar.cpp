#include "ui/widgets/message_bar.h"

#include "ui/widgets/layouts.h"

#include <QBoxLayout>
#include <QMenu>
#include <QPushButton>

namespace facefactor {

ErrorLabel::ErrorLabel(QWidget* parent) : QLabel(parent) {
    setTextFormat(Qt::PlainText);
    setWordWrap(true);
    setForegroundRole(QPalette::BrightText);
    setTextInteractionFlags(Qt::TextSelectableByMouse);
    // A long path in a message must not widen the window.
    setMinimumWidth(1);
    hide();
}

void ErrorLabel::setError(const QString& message) {
    setText(message);
    setVisible(!message.isEmpty());
}

MessageBar::MessageBar(QWidget* parent) : QFrame(parent), label_(new ErrorLabel(this)) {
    setFrameShape(QFrame::StyledPanel);
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    auto* dismiss = new QPushButton(tr("Dismiss"));
    connect(dismiss, &QPushButton::clicked, this, [this] {
        persistentMessages_.clear();
        hide();
    });
    auto* layout = makeRowLayout(this, Stretched{label_});
    layout->addWidget(dismiss, 0, Qt::AlignTop);
    hide();
}

void MessageBar::showMessage(const QString& message) {
    const QString text = (persistentMessages_ + QStringList{message}).join('\n').trimmed();
    label_->setError(text);
    setVisible(!text.isEmpty());
}

void MessageBar::addPersistentMessage(const QString& message) {
    if (!persistentMessages_.contains(message))
        persistentMessages_ << message;
    showMessage({});
}

void MessageBar::addMenuButton(QMenu* menu) {
    auto* button = new QPushButton(menu->title().remove('&'));
    button->setMenu(menu);
    static_cast<QBoxLayout*>(layout())->insertWidget(1, button, 0, Qt::AlignTop);
}

} // namespace facefactor
