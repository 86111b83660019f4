#include "ui/widgets/table_export_button.h"

#include "core/io/files/qt_text.h"
#include "ui/widgets/file_dialogs.h"

#include <QPushButton>

namespace facefactor {

QPushButton* makeTableExportButton(const QString& text, const QString& stem, SaveQueue& saves,
                                   std::function<std::function<TextTable()>()> prepare) {
    auto* button = new QPushButton(text);
    button->setObjectName("export " + stem);
    QObject::connect(button, &QPushButton::clicked, button, [button, stem, &saves, prepare = std::move(prepare)] {
        const auto make = prepare();
        const QString path = askTableToSave(button, stem);
        saves.add(path, [make, path](Monitor&) { exportTable(toPath(path), make()); });
    });
    return button;
}

} // namespace facefactor
