#include "ui/widgets/page_stack.h"

#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/primary_button.h"

#include <QAction>
#include <QPushButton>

namespace facefactor {

PageStack::PageStack(QWidget* parent)
    : Stack(parent), message_(makeHintLabel()), actionButton_(makePrimaryButton("offer")) {
    message_->setAlignment(Qt::AlignCenter);
    message_->setContentsMargins(50, 0, 50, 12);
    actionButton_->setMinimumSize(180, 32);
    actionButton_->hide();
    auto* empty = new QWidget;
    makeColumnLayout(empty, Spacer{1}, message_, makeRowLayout(nullptr, Spacer{1}, actionButton_, Spacer{1}),
                     Spacer{1});
    addWidget(new QWidget);
    addWidget(empty);
}

void PageStack::setPlaceholderAction(QAction* action) {
    actionButton_->setText(action->text().remove('&'));
    connect(actionButton_, &QPushButton::clicked, action, &QAction::trigger);
}

void PageStack::setEmptyMessage(const QString& message, ActionVisibility actionVisibility) {
    message_->setText(message);
    actionButton_->setVisible(actionVisibility == ActionVisibility::Shown);
    setCurrentIndex(message.isEmpty() ? 0 : 1);
}

} // namespace facefactor
