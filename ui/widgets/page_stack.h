#pragma once

#include "ui/widgets/stack.h"

#include <QLabel>

class QPushButton;

namespace facefactor {

/// A page that shows either its content or an empty-state message.
class PageStack : public Stack {
    Q_OBJECT

public:
    explicit PageStack(QWidget* parent = nullptr);

    /// Empty while the content is visible.
    [[nodiscard]] QString emptyMessage() const { return message_->text(); }
    /// Sets the action of the optional button below the empty-state message.
    void setPlaceholderAction(QAction* action);

protected:
    enum class ActionVisibility { Hidden, Shown };

    [[nodiscard]] QWidget* content() const { return widget(0); }
    void setEmptyMessage(const QString& message, ActionVisibility actionVisibility = ActionVisibility::Hidden);

private:
    QLabel* message_;
    QPushButton* actionButton_;
};

} // namespace facefactor
