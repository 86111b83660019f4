#pragma once

#include <QWidget>

namespace facefactor {

/// The visible, enabled descendants of `parent` that accept tab focus, in layout order. Qt's default is creation order,
/// which puts the fields of a rebuilt form last.
QWidgetList listTabStops(const QWidget& parent);

/// Moves the focus to the next or previous tab stop. Returns false if there is none.
bool moveFocusByLayout(QWidget& window, bool isForward);

} // namespace facefactor
