#pragma once

#include "ui/document/document.h"

#include <QFrame>

namespace facefactor {

/// A bar that suggests downloading the embedding network while photos are open and it is not installed.
class NetworkDownloadBar : public QFrame {
    Q_OBJECT

public:
    explicit NetworkDownloadBar(const Document& document);

    void setHasPhotos(bool hasPhotos);
    /// Opens the download dialog, which waits for a click unless `startsImmediately` is true.
    void downloadNetwork(bool startsImmediately);

signals:
    void installed();

private:
    const Document& document_;
    bool isDeclined_ = false;
};

} // namespace facefactor
