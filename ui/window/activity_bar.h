#pragma once

#include <QFrame>

class QMenu;
class QPushButton;
class QTabBar;

namespace facefactor {

class OpenDataset;

/// The top-level tabs, in display order.
enum class Activity { Explore, Train, Compare, Recognize };

/// The bar at the top of the window, with the activity tabs and the open dataset's summary.
class ActivityBar : public QFrame {
    Q_OBJECT

public:
    explicit ActivityBar(const OpenDataset& opened);

    [[nodiscard]] QTabBar& tabs() const { return *tabs_; }
    [[nodiscard]] QMenu& openMenu() const;

private:
    QTabBar* tabs_;
    QPushButton* open_;
};

} // namespace facefactor
