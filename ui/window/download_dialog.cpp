#include "ui/window/download_dialog.h"

#include "core/io/files/qt_text.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QProgressBar>
#include <QPushButton>

namespace facefactor {
namespace {

QLineEdit* makeReadOnlyLineEdit(const QString& text) {
    auto* line = new QLineEdit(text);
    line->setReadOnly(true);
    line->setCursorPosition(0);
    return line;
}

} // namespace

DownloadDialog::DownloadDialog(Download download, QWidget* parent)
    : QDialog(parent), download_(std::move(download)), status_(makePlainLabel()), progress_(new QProgressBar),
      start_(new QPushButton(tr("Download"))), copy_(new QPushButton(tr("Copy from a folder…"))) {
    setWindowTitle(toQString(download_.title));
    status_->setObjectName("downloadStatus");
    status_->setAlignment(Qt::AlignTop);
    status_->setMinimumHeight(5 * fontMetrics().lineSpacing());
    start_->setObjectName("startDownload");
    progress_->setAccessibleName(tr("Download progress"));
    progress_->setTextVisible(false);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    buttons->addButton(copy_, QDialogButtonBox::ActionRole);
    buttons->addButton(start_, QDialogButtonBox::AcceptRole);

    auto* locations = new QFormLayout;
    locations->setRowWrapPolicy(QFormLayout::WrapAllRows);
    for (const DownloadFile& file : download_.files)
        locations->addRow(file.url.fileName(), makeReadOnlyLineEdit(file.url.toString()));
    locations->addRow(tr("Kept in"), makeReadOnlyLineEdit(fromPath(download_.directory)));
    auto* layout = makeColumnLayout(this, makeHeadingLabel(toQString(download_.title), 1.25));
    layout->setSpacing(10);
    layout->addWidget(makePlainLabel(toQString(download_.attribution)));
    layout->addLayout(locations);
    layout->addWidget(progress_);
    layout->addWidget(status_, 1);
    layout->addWidget(buttons);
    setMinimumWidth(580);
    resize(620, layout->totalHeightForWidth(620));

    connect(buttons, &QDialogButtonBox::rejected, this, &DownloadDialog::reject);
    connect(start_, &QPushButton::clicked, this, &DownloadDialog::start);
    connect(copy_, &QPushButton::clicked, this,
            [this] { copyFrom(askDirectoryToOpen(this, tr("Choose the folder that holds the files"))); });
    connect(&job_, &Job::progressChanged, this, [this](const QString& activity, double fraction) {
        constexpr int steps = 1000;
        if (activity.isEmpty())
            return;
        progress_->setMaximum(steps);
        progress_->setValue(static_cast<int>(steps * fraction));
        status_->setText(activity);
    });
    connect(&job_, &Job::failed, this, [this](const QString& reason) {
        showIdle(reason + "\n\n" +
                 tr("Without a connection here, fetch what is listed above on another computer, then copy it from a "
                    "folder."));
    });
    showBusy(tr("Looking for an earlier download…"));
    job_.start([requested = download_](Monitor&) { return isInstalled(requested); },
               [this](bool isPresent) {
                   isPresent ? accept() : showIdle(tr("It is downloaded once, checked, and kept for next time."));
               });
}

void DownloadDialog::start() {
    install(tr("Connecting…"), downloadFiles);
}

void DownloadDialog::copyFrom(const QString& directory) {
    if (!directory.isEmpty())
        install(tr("Checking the files…"), [from = toPath(directory)](const Download& requested, Monitor&) {
            installFromDirectory(requested, from);
        });
}

void DownloadDialog::install(const QString& activity, std::function<void(const Download&, Monitor&)> operation) {
    showBusy(activity);
    job_.start(
        [requested = download_, operation = std::move(operation)](Monitor& monitor) {
            operation(requested, monitor);
            return true;
        },
        [this](bool /*isPresent*/) { accept(); });
}

void DownloadDialog::reject() {
    job_.cancel();
    QDialog::reject();
}

void DownloadDialog::showBusy(const QString& activity) {
    status_->setText(activity);
    progress_->setRange(0, 0);
    progress_->show();
    start_->setEnabled(false);
    copy_->setEnabled(false);
}

void DownloadDialog::showIdle(const QString& message) {
    status_->setText(message);
    progress_->hide();
    copy_->setEnabled(true);
    start_->setEnabled(true);
    start_->setDefault(true);
    start_->setFocus();
}

std::optional<std::filesystem::path> findOrDownloadOrl(QWidget* parent, const Download& orl) {
    DownloadDialog dialog(orl, parent);
    return dialog.exec() == QDialog::Accepted ? std::optional(orl.directory / orl.files.front().name) : std::nullopt;
}

} // namespace facefactor
