#include "ui/widgets/markdown_view.h"

#include <QEvent>
#include <QRegularExpression>
#include <QTextBlock>
#include <QTextTable>

namespace facefactor {
namespace {

/// The anchor name that GitHub generates for `heading`.
QString makeHeadingAnchor(const QString& heading) {
    static const QRegularExpression punctuation("[^\\w -]");
    return heading.toLower().remove(punctuation).replace(' ', '-');
}

} // namespace

MarkdownView::MarkdownView(QWidget* parent) : QTextBrowser(parent) {
    document()->setDocumentMargin(16);
    connect(this, &QTextBrowser::sourceChanged, this, [this](const QUrl& url) {
        QTextCursor editCursor(document());
        editCursor.beginEditBlock();
        styleTables();
        styleBlocks();
        editCursor.endEditBlock();
        if (url.hasFragment())
            scrollToAnchor(url.fragment());
    });
}

QVariant MarkdownView::loadResource(int type, const QUrl& name) {
    QVariant resource = QTextBrowser::loadResource(type, name);
    if (type != QTextDocument::ImageResource)
        return resource;
    const QImage image = QImage::fromData(resource.toByteArray());
    const int shownWidth = std::clamp(width() - 64, 1, std::max(image.width(), 1));
    QImage fitted = image.scaledToWidth(qRound(shownWidth * devicePixelRatioF()), Qt::SmoothTransformation);
    fitted.setDevicePixelRatio(devicePixelRatioF());
    return fitted;
}

void MarkdownView::changeEvent(QEvent* event) {
    QTextBrowser::changeEvent(event);
    // The colors of links and tables are stored in the document.
    if (event->type() == QEvent::PaletteChange && !source().isEmpty())
        reload();
}

void MarkdownView::styleTables() {
    for (QTextFrame* frame : document()->rootFrame()->childFrames()) {
        auto* table = qobject_cast<QTextTable*>(frame);
        if (table == nullptr)
            continue;
        QTextTableFormat format = table->format();
        format.setBorder(0);
        format.setCellSpacing(0);
        format.setCellPadding(5);
        format.setTopMargin(6);
        format.setBottomMargin(10);
        table->setFormat(format);
        for (int row = 0; row < table->rows(); row += 2) {
            for (int column = 0; column < table->columns(); ++column) {
                QTextTableCell cell = table->cellAt(row, column);
                QTextCharFormat shaded = cell.format();
                shaded.setBackground(row == 0 ? palette().midlight() : palette().window());
                cell.setFormat(shaded);
            }
        }
    }
}

void MarkdownView::styleBlocks() {
    for (QTextBlock block = document()->begin(); block.isValid(); block = block.next()) {
        QTextCursor cursor(block);
        QTextBlockFormat format = block.blockFormat();
        if (format.hasProperty(QTextFormat::BlockCodeLanguage)) {
            format.setBackground(palette().window());
            cursor.setBlockFormat(format);
        } else if (format.headingLevel() > 0) {
            format.setTopMargin(16);
            format.setBottomMargin(6);
            cursor.setBlockFormat(format);
            QTextCharFormat anchor;
            anchor.setAnchor(true);
            anchor.setAnchorNames({makeHeadingAnchor(block.text())});
            cursor.movePosition(QTextCursor::EndOfBlock, QTextCursor::KeepAnchor);
            cursor.mergeCharFormat(anchor);
        }
    }
}

} // namespace facefactor
