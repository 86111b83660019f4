#pragma once

#include <QLabel>

class QMenu;

namespace facefactor {

/// A label in the error color, hidden while its message is empty.
class ErrorLabel : public QLabel {
    Q_OBJECT

public:
    explicit ErrorLabel(QWidget* parent = nullptr);

    void setError(const QString& message);
};

/// An error bar across the top of the window, visible until it is dismissed or its message is replaced.
class MessageBar : public QFrame {
    Q_OBJECT

public:
    explicit MessageBar(QWidget* parent = nullptr);

    /// Replaces the previous message; an empty `message` clears it.
    void showMessage(const QString& message);
    /// Adds a message that stays above later ones until the bar is dismissed.
    void addPersistentMessage(const QString& message);
    /// Adds a button that opens `menu`, before Dismiss.
    void addMenuButton(QMenu* menu);

private:
    QStringList persistentMessages_;
    ErrorLabel* label_;
};

} // namespace facefactor
