#pragma once

#include "ui/document/document.h"

#include <QMenu>

namespace facefactor {

/// Chooses the document's embedding model: a built-in one, or an ONNX file.
class NetworkMenu : public QMenu {
    Q_OBJECT

public:
    NetworkMenu(Document& document, QWidget* parent);

private:
    void showChoice();

    Document& document_;
    QAction* fileAction_;
};

} // namespace facefactor
