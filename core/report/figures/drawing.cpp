#include "core/report/figures/drawing.h"

namespace facefactor {

double estimateTextWidth(const QString& text) {
    double ems = 0;
    for (const QChar character : text) {
        if (QStringView(u" ijlft.,:;'!|()[]/Ir-").contains(character))
            ems += 0.3;
        else if (QStringView(u"mwMW%@…").contains(character) || character.unicode() >= 0x2E80)
            ems += 0.9;
        else
            ems += character.isUpper() ? 0.7 : 0.56;
    }
    return ems * Drawing::fontSize;
}

QStringList wrapText(const QString& text, double width) {
    QStringList lines;
    for (const QString& paragraph : text.split(u'\n', Qt::SkipEmptyParts)) {
        lines << QString();
        for (const QString& word : paragraph.simplified().split(u' ')) {
            if (!lines.back().isEmpty() && estimateTextWidth(lines.back() + u' ' + word) > width)
                lines << QString();
            for (const QChar character : lines.back().isEmpty() ? word : u' ' + word) {
                if (!character.isLowSurrogate() && estimateTextWidth(lines.back() + character) > width)
                    lines << QString();
                lines.back() += character;
            }
        }
    }
    return lines;
}

} // namespace facefactor
