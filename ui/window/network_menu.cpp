#include "ui/window/network_menu.h"

#include "core/io/files/qt_text.h"
#include "core/vision/embedding_model.h"
#include "ui/widgets/file_dialogs.h"

namespace facefactor {

NetworkMenu::NetworkMenu(Document& document, QWidget* parent)
    : QMenu(tr("Choose the face networ&k"), parent), document_(document), fileAction_(new QAction(this)) {
    for (const EmbeddingModel* model : getEmbeddingModels()) {
        const std::string& id = model->getSpec().id;
        QAction* action = addAction(toQString(model->getTitle()), this, [this, id] { document_.selectNetwork(id); });
        action->setObjectName("network " + toQString(id));
        action->setData(toQString(id));
        action->setCheckable(true);
    }
    addAction(fileAction_);
    fileAction_->setCheckable(true);
    connect(fileAction_, &QAction::triggered, this, [this] {
        const QString path = askFileToOpen(parentWidget(), tr("Open a face network"), tr("ONNX files (*.onnx)"));
        if (!path.isEmpty())
            document_.selectNetwork(toPath(path).string());
    });
    connect(this, &QMenu::aboutToShow, this, &NetworkMenu::showChoice);
    showChoice();
}

void NetworkMenu::showChoice() {
    const EmbeddingModel& selected = document_.getNetwork();
    for (QAction* action : actions())
        action->setChecked(action->data() == toQString(selected.getSpec().id));
    const bool isFile = !std::ranges::contains(getEmbeddingModels(), &selected);
    fileAction_->setChecked(isFile);
    fileAction_->setText(isFile ? toQString(selected.getTitle()).replace('&', "&&") + "…" : tr("Your own ONNX file…"));
}

} // namespace facefactor
