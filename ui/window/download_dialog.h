#pragma once

#include "core/io/downloads/known_downloads.h"
#include "ui/jobs/job.h"

#include <QDialog>

#include <optional>

class QLabel;
class QProgressBar;
class QPushButton;

namespace facefactor {

/// Shows a download's attribution and URLs, and fetches it on request. It is accepted once the files are verified and
/// installed.
class DownloadDialog : public QDialog {
    Q_OBJECT

public:
    explicit DownloadDialog(Download download, QWidget* parent = nullptr);

    void start();
    void copyFrom(const QString& directory);
    void reject() override;

private:
    void install(const QString& activity, std::function<void(const Download&, Monitor&)> operation);
    void showBusy(const QString& activity);
    void showIdle(const QString& message);

    Download download_;
    QLabel* status_;
    QProgressBar* progress_;
    QPushButton* start_;
    QPushButton* copy_;
    Job job_{this};
};

/// The path of the ORL archive in the user's data directory, downloaded first if necessary; nullopt on cancel.
std::optional<std::filesystem::path> findOrDownloadOrl(QWidget* parent, const Download& orl = makeOrlDownload());

} // namespace facefactor
