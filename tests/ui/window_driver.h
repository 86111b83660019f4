#pragma once

#include "tests/support/test.h"
#include "ui/window/main_window.h"

#include <QMessageBox>

namespace facefactor::test {

/// Drives the real main window with simulated input. Methods that wait return false on timeout.
class WindowDriver {
public:
    WindowDriver();

    /// Finds a child of the window by type and object name. Throws if there is none.
    template <typename T>
    T& find(QAnyStringView name = {}) const {
        return requireChild<T>(*window, name);
    }

    template <typename T>
    static T& requireChild(const QObject& parent, QAnyStringView name = {}) {
        T* found = parent.findChild<T*>(name.toString());
        if (found == nullptr)
            throw std::logic_error("no widget called '" + name.toString().toStdString() + "'");
        return *found;
    }

    template <typename Page>
    Page& show() const {
        showPage(find<Page>());
        return find<Page>();
    }

    void showPage(QWidget& page) const;
    /// Exports the first figure of the visible page to `path`.
    bool exportFigure(const QString& path);
    bool openDemo();
    bool open(const QString& path);
    void drop(const QString& path);
    void click(const QString& name);
    void typeText(const QString& name, const QString& text);
    /// Selects the item of combo box `name` whose id equals `entry`, or else whose title starts with it.
    void selectItem(const QString& name, const QString& entry);
    /// Clicks Train and waits for a new run.
    bool train();
    /// Starts a training job that does not terminate, and waits for its first curve update.
    bool startEndlessTraining();
    bool waitForJobs();

    [[nodiscard]] std::shared_ptr<const Run> run() const { return document->runs().current(); }
    [[nodiscard]] int runCount() const { return static_cast<int>(document->runs().entries().size()); }
    /// The error message shown for `field`; empty if there is none.
    [[nodiscard]] QString getFieldError(const QString& field) const;
    [[nodiscard]] QString getBarMessage() const;

    std::unique_ptr<Document> document = std::make_unique<Document>();
    std::unique_ptr<MainWindow> window;
};

/// Runs the callback and clicks `button` in any message box that it opens. Returns the box's text; empty if none
/// opened.
QString clickMessageBoxButton(QMessageBox::StandardButton button, const std::function<void()>& operation);
QString clickMessageBoxButton(const QString& button, const std::function<void()>& operation);

/// Runs the callback, accepts any FigureDialog that it opens, and enters `path` in its file dialog.
void acceptFileDialog(const QString& path, const std::function<void()>& operation);

/// Writes 32 x 40 demo faces as PNG files: one subdirectory per person if labeled, otherwise a flat directory.
void writeDemoDirectory(const QString& directory, int people, int imagesPerPerson, bool isLabeled = true);

} // namespace facefactor::test
