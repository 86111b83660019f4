#pragma once

#include <QDialog>

class QListWidget;
class QTextBrowser;

namespace facefactor {

/// Shows the manual, from the pages of docs/ that are embedded as resources.
class HelpWindow : public QDialog {
    Q_OBJECT

public:
    explicit HelpWindow(QWidget* parent);

    /// `link` is relative to docs/, such as "window.md#shortcuts".
    void showPage(const QString& link);

private:
    void listPages();
    void openLink(const QUrl& link);
    void findNext(const QString& text);

    QListWidget* pages_;
    QTextBrowser* browser_;
};

} // namespace facefactor
