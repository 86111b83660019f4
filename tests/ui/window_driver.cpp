#include "tests/ui/window_driver.h"

#include "core/data/demo_faces.h"
#include "ui/forms/side_panel.h"
#include "ui/style/images.h"
#include "ui/widgets/message_bar.h"
#include "ui/widgets/theme.h"
#include "ui/window/figure_dialog.h"
#include "ui/window/page_switcher.h"

#include <QAbstractButton>
#include <QAction>
#include <QApplication>
#include <QComboBox>
#include <QDir>
#include <QFileDialog>
#include <QLineEdit>
#include <QMimeData>
#include <QSignalSpy>

namespace facefactor::test {
namespace {
constexpr int timeoutMs = 120'000;
}

WindowDriver::WindowDriver() {
    applyTheme(false);
    window = std::make_unique<MainWindow>(*document);
    window->showNormal();
    window->resize(1366, 768);
}

bool WindowDriver::waitForJobs() {
    QCoreApplication::processEvents();
    const auto jobs = document->findChildren<Job*>();
    return QTest::qWaitFor(
        [&] { return std::ranges::none_of(jobs, &Job::isRunning) && document->findBusySaveQueue() == nullptr; },
        timeoutMs);
}

void WindowDriver::showPage(QWidget& page) const {
    find<PageSwitcher>().showPage(&page);
}

bool WindowDriver::exportFigure(const QString& path) {
    acceptFileDialog(path, [this] { find<QAction>("export figure").trigger(); });
    return waitForJobs() && QFile::exists(path);
}

bool WindowDriver::openDemo() {
    click("demo");
    return waitForJobs() && document->data().source().loaded;
}

bool WindowDriver::open(const QString& path) {
    window->openPath(path);
    return waitForJobs() && getBarMessage().isEmpty();
}

void WindowDriver::drop(const QString& path) {
    QMimeData mime;
    mime.setUrls({QUrl::fromLocalFile(path)});
    QDragEnterEvent enter({5, 5}, Qt::CopyAction, &mime, Qt::LeftButton, {});
    QDropEvent release({5, 5}, Qt::CopyAction, &mime, Qt::LeftButton, {});
    QCoreApplication::sendEvent(window.get(), &enter);
    QCoreApplication::sendEvent(window.get(), &release);
}

void WindowDriver::click(const QString& name) {
    find<QAbstractButton>(name).click();
}

void WindowDriver::typeText(const QString& name, const QString& text) {
    auto& edit = requireChild<QLineEdit>(find<SidePanel>(), name);
    edit.selectAll();
    QTest::keyClicks(&edit, text);
}

void WindowDriver::selectItem(const QString& name, const QString& entry) {
    // ExperimentForm reuses some object names, so the side panel is searched first.
    auto* inPanel = find<SidePanel>().findChild<QComboBox*>(name);
    auto& box = inPanel != nullptr ? *inPanel : find<QComboBox>(name);
    const int byId = box.findData(entry);
    const int index = byId < 0 ? box.findText(entry, Qt::MatchStartsWith) : byId;
    if (index < 0)
        throw std::logic_error("no entry called '" + entry.toStdString() + "'");
    box.setCurrentIndex(index);
}

bool WindowDriver::train() {
    const int before = runCount();
    find<PageSwitcher>().showActivity(Activity::Train);
    click("train");
    return QTest::qWaitFor([&] { return runCount() > before || !getBarMessage().isEmpty(); }, timeoutMs) &&
           runCount() > before;
}

bool WindowDriver::startEndlessTraining() {
    selectItem("method", "nmf");
    typeText("iterations", "100000");
    typeText("tolerance", "0");
    QSignalSpy curves(&document->trainer(), &Trainer::stagesChanged);
    click("train");
    return curves.wait(timeoutMs);
}

QString WindowDriver::getFieldError(const QString& field) const {
    for (const auto* label : window->findChildren<ErrorLabel*>(field + " problem")) {
        if (!label->isHidden())
            return label->text();
    }
    return {};
}

QString WindowDriver::getBarMessage() const {
    const auto& label = requireChild<ErrorLabel>(find<MessageBar>());
    return label.isVisible() ? label.text() : QString();
}

QString clickMessageBoxButton(const QString& button, const std::function<void()>& operation) {
    QString question;
    QTimer pollTimer;
    QObject::connect(&pollTimer, &QTimer::timeout, [&] {
        if (auto* box = qobject_cast<QMessageBox*>(QApplication::activeModalWidget())) {
            question = box->text();
            for (QAbstractButton* each : box->buttons()) {
                if (each->text() == button || QString::number(box->standardButton(each)) == button)
                    each->click();
            }
        }
    });
    pollTimer.start(10);
    operation();
    return question;
}

QString clickMessageBoxButton(QMessageBox::StandardButton button, const std::function<void()>& operation) {
    return clickMessageBoxButton(QString::number(button), operation);
}

void acceptFileDialog(const QString& path, const std::function<void()>& operation) {
    QTimer pollTimer;
    QObject::connect(&pollTimer, &QTimer::timeout, [&] {
        QWidget* modal = QApplication::activeModalWidget();
        if (auto* chooser = qobject_cast<QFileDialog*>(modal)) {
            chooser->findChild<QLineEdit*>("fileNameEdit")->setText(path);
            static_cast<QDialog*>(chooser)->accept();
        } else if (auto* figure = qobject_cast<FigureDialog*>(modal); figure != nullptr && figure->figure()) {
            figure->accept();
        }
    });
    pollTimer.start(10);
    operation();
}

void writeDemoDirectory(const QString& directory, int people, int imagesPerPerson, bool isLabeled) {
    const Dataset faces = generateDemoFaces({people, imagesPerPerson, {32, 40}});
    for (int i = 0; i < std::ssize(faces.samples); ++i) {
        const Sample& sample = faces.samples[i];
        const QDir parent(isLabeled ? directory + "/s" + QString::number(sample.person + 1) : directory);
        parent.mkpath(".");
        toQImage(sample.image->toByteImage()).save(parent.filePath(QString::number(i) + ".png"));
    }
}

} // namespace facefactor::test
