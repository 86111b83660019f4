#include "ui/window/network_download_bar.h"

#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/window/download_dialog.h"

#include <QLabel>
#include <QPushButton>

namespace facefactor {

NetworkDownloadBar::NetworkDownloadBar(const Document& document) : document_(document) {
    setFrameShape(QFrame::StyledPanel);
    QLabel* text = makePlainLabel(tr("Ordinary photos are recognised far better with the face network. It "
                                     "runs on this computer, and no face is sent anywhere."));
    auto* get = new QPushButton(tr("Download it (up to 39 MB)"));
    auto* other = new QPushButton(tr("Details, or copy it…"));
    auto* decline = new QPushButton(tr("Not now"));
    decline->setObjectName("decline network");
    makeRowLayout(this, Stretched{text}, get, other, decline);
    connect(other, &QPushButton::clicked, this, [this] { downloadNetwork(false); });
    connect(get, &QPushButton::clicked, this, [this] { downloadNetwork(true); });
    connect(decline, &QPushButton::clicked, this, [this] {
        isDeclined_ = true;
        hide();
    });
    hide();
}

void NetworkDownloadBar::setHasPhotos(bool hasPhotos) {
    setVisible(hasPhotos && !isDeclined_ && !document_.getNetwork().isInstalled());
}

void NetworkDownloadBar::downloadNetwork(bool startsImmediately) {
    DownloadDialog dialog(makeNetworkDownload(document_.getNetwork()), window());
    if (startsImmediately)
        dialog.start();
    if (dialog.exec() == QDialog::Accepted) {
        hide();
        emit installed();
    }
}

} // namespace facefactor
