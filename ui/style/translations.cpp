#include "ui/style/translations.h"

#include <QCoreApplication>
#include <QLibraryInfo>
#include <QLocale>
#include <QStandardPaths>
#include <QTranslator>

namespace facefactor {

void installTranslations() {
    const auto install = [](const QString& name, const QStringList& directories) {
        auto* translator = new QTranslator(QCoreApplication::instance());
        if (std::ranges::any_of(directories, [&](const QString& directory) {
                return translator->load(QLocale(), name, "_", directory);
            }))
            QCoreApplication::installTranslator(translator);
    };
    install("qtbase", {QLibraryInfo::path(QLibraryInfo::TranslationsPath)});
    install("facefactor", QStandardPaths::locateAll(QStandardPaths::GenericDataLocation, "facefactor/translations",
                                                    QStandardPaths::LocateDirectory));
}

} // namespace facefactor
