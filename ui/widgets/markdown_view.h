#pragma once

#include <QTextBrowser>

namespace facefactor {

/// A Markdown browser with padded tables, images scaled to fit, and an anchor for each heading.
class MarkdownView : public QTextBrowser {
    Q_OBJECT

public:
    explicit MarkdownView(QWidget* parent = nullptr);

    QVariant loadResource(int type, const QUrl& name) override;

protected:
    void changeEvent(QEvent* event) override;

private:
    void styleTables();
    void styleBlocks();
};

} // namespace facefactor
