#include "core/base/memory.h"
#include "core/base/version.h"
#include "core/linalg/warm_up.h"
#include "ui/style/translations.h"
#include "ui/widgets/theme.h"
#include "ui/window/main_window.h"

#include <QApplication>
#include <QCommandLineParser>

#include <thread>

int main(int argc, char** argv) {
    using namespace facefactor;
    configureAllocator();
    const QApplication application(argc, argv);
    QApplication::setOrganizationName("FaceFactor");
    QApplication::setApplicationName("FaceFactor");
    QApplication::setApplicationVersion(getVersion());
    installTranslations();

    QCommandLineParser parser;
    parser.setApplicationDescription(QApplication::translate("main", "A face-recognition workbench."));
    parser.addHelpOption();
    parser.addVersionOption();
    parser.addPositionalArgument(
        "path", QApplication::translate("main", "A dataset, model, project, experiment or results folder to open."),
        "[PATH]");
    parser.process(application);
    if (parser.positionalArguments().size() > 1)
        parser.showHelp(2);

    const std::jthread warmUp = startProductWarmUp();
    applyTheme(isDarkThemePreferred());
    Document document;
    MainWindow window(document);
    window.show();
    window.openPath(parser.positionalArguments().value(0));
    return QApplication::exec();
}
