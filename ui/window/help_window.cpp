#include "ui/window/help_window.h"

#include "ui/widgets/markdown_view.h"

#include <QDesktopServices>
#include <QDir>
#include <QGridLayout>
#include <QLineEdit>
#include <QListWidget>
#include <QScreen>
#include <QToolButton>

namespace facefactor {
namespace {

QUrl makeManualUrl(const QString& link) {
    return {"qrc:/docs/" + link};
}

} // namespace

HelpWindow::HelpWindow(QWidget* parent) : QDialog(parent), pages_(new QListWidget), browser_(new MarkdownView) {
    setWindowTitle(tr("FaceFactor manual"));
    pages_->setAccessibleName(tr("Pages of the manual"));
    pages_->setFixedWidth(fontMetrics().averageCharWidth() * 32);
    pages_->setWordWrap(true);
    pages_->setSpacing(2);
    browser_->setAccessibleName(tr("Text of the page"));
    browser_->setOpenLinks(false);
    auto* back = new QToolButton;
    back->setText(tr("Back"));
    back->setShortcut(QKeySequence::Back);
    back->setEnabled(false);
    auto* search = new QLineEdit;
    search->setAccessibleName(tr("Find on this page"));
    search->setPlaceholderText(tr("Find on this page (Ctrl+F)"));
    addAction({}, QKeySequence::Find, search, qOverload<>(&QWidget::setFocus));
    auto* layout = new QGridLayout(this);
    layout->addWidget(pages_, 0, 0, 2, 1);
    layout->addWidget(back, 0, 1);
    layout->addWidget(search, 0, 2);
    layout->addWidget(browser_, 1, 1, 1, 2);
    resize(QSize(1080, 800).boundedTo(screen()->availableSize() * 0.88));
    listPages();

    connect(pages_, &QListWidget::currentItemChanged, this,
            [this](const QListWidgetItem* item) { openLink(makeManualUrl(item->data(Qt::UserRole).toString())); });
    connect(browser_, &QTextBrowser::anchorClicked, this, &HelpWindow::openLink);
    connect(browser_, &QTextBrowser::backwardAvailable, back, &QWidget::setEnabled);
    connect(browser_, &QTextBrowser::sourceChanged, this, [this](const QUrl& source) {
        const QSignalBlocker blocker(pages_);
        for (int row = 0; row < pages_->count(); ++row) {
            if (pages_->item(row)->data(Qt::UserRole) == source.fileName())
                pages_->setCurrentRow(row);
        }
    });
    connect(back, &QToolButton::clicked, browser_, &QTextBrowser::backward);
    connect(search, &QLineEdit::returnPressed, this, [this, search] { findNext(search->text()); });
}

void HelpWindow::listPages() {
    const QDir directory(":/docs");
    QStringList names = QStringList{"walkthrough.md", "window.md"} + directory.entryList({"*.md"});
    names.removeDuplicates();
    for (const auto& name : names) {
        QFile page(directory.filePath(name));
        if (!page.open(QIODevice::ReadOnly))
            continue;
        const QString title = QString::fromUtf8(page.readLine()).remove('#').remove('`').trimmed();
        (new QListWidgetItem(title, pages_))->setData(Qt::UserRole, name);
    }
}

void HelpWindow::showPage(const QString& link) {
    show();
    openLink(makeManualUrl(link));
    browser_->setFocus();
    raise();
    activateWindow();
}

void HelpWindow::openLink(const QUrl& link) {
    const QUrl target = browser_->source().resolved(link);
    if (target.scheme() == "https")
        QDesktopServices::openUrl(target);
    else if (target.path().endsWith(".md") && QFile::exists(':' + target.path()))
        browser_->setSource(target);
}

void HelpWindow::findNext(const QString& text) {
    if (browser_->find(text))
        return;
    const QTextCursor first = browser_->document()->find(text);
    if (!first.isNull())
        browser_->setTextCursor(first);
}

} // namespace facefactor
