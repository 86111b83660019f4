#pragma once

#include <QString>

namespace facefactor {

/// A word-wrapping tooltip that shows `text` literally, with HTML escaped.
inline QString makePlainToolTip(const QString& text) {
    return text.isEmpty() ? text : "<p>" + text.toHtmlEscaped().replace('\n', "<br>") + "</p>";
}

} // namespace facefactor
