#include "ui/widgets/tab_order.h"

#include <QLayout>
#include <QScrollArea>

namespace facefactor {
namespace {

void addLaidOutWidgets(const QLayout* layout, QWidgetList& widgets) {
    for (int i = 0; layout != nullptr && i < layout->count(); ++i) {
        if (QWidget* widget = layout->itemAt(i)->widget())
            widgets << widget;
        else
            addLaidOutWidgets(layout->itemAt(i)->layout(), widgets);
    }
}

/// Children that no layout holds, such as a splitter's, follow from top to bottom and left to right.
QWidgetList listChildrenInReadingOrder(const QWidget& parent) {
    QWidgetList laidOut;
    addLaidOutWidgets(parent.layout(), laidOut);
    QWidgetList others = parent.findChildren<QWidget*>(Qt::FindDirectChildrenOnly);
    others.removeIf([&](QWidget* child) { return child->isWindow() || laidOut.contains(child); });
    std::ranges::stable_sort(others, {}, [](const QWidget* child) { return std::pair(child->y(), child->x()); });
    return laidOut + others;
}

} // namespace

QWidgetList listTabStops(const QWidget& parent) {
    QWidgetList stops;
    for (QWidget* child : listChildrenInReadingOrder(parent)) {
        if (!child->isVisible() || !child->isEnabled())
            continue;
        const QWidgetList inner = listTabStops(*child);
        // A scroll area scrolls to its focused child, so it needs no tab stop of its own.
        const bool onlyScrolls = !inner.empty() && qobject_cast<QScrollArea*>(child) != nullptr;
        if ((child->focusPolicy() & Qt::TabFocus) != 0 && child->focusProxy() == nullptr && !onlyScrolls)
            stops << child;
        stops << inner;
    }
    return stops;
}

bool moveFocusByLayout(QWidget& window, bool isForward) {
    QWidgetList stops = listTabStops(window);
    if (stops.empty())
        return false;
    if (!isForward)
        std::ranges::reverse(stops);
    // Styles draw the focus frame only if this attribute is set.
    window.setAttribute(Qt::WA_KeyboardFocusChange);
    stops[(stops.indexOf(window.focusWidget()) + 1) % stops.size()]->setFocus(isForward ? Qt::TabFocusReason
                                                                                        : Qt::BacktabFocusReason);
    return true;
}

} // namespace facefactor
