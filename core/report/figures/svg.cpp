#include "core/report/figures/svg.h"

#include <QBuffer>

#include <format>

namespace facefactor {
namespace {

std::string escapeXml(QString text) {
    return text.removeIf([](QChar character) { return character < u' ' && character != u'\n'; })
        .toHtmlEscaped()
        .toStdString();
}

std::string formatSvgPaint(const QColor& color) {
    return color.isValid() ? color.name().toStdString() : "none";
}

std::string formatSvgShape(const Drawing::Line& line) {
    std::string points;
    for (const QPointF& point : line.points)
        points += std::format("{:.2f},{:.2f} ", point.x(), point.y());
    return std::format(
        R"(<{} points="{}" stroke="{}" stroke-width="{}" fill="{}"{}{}/>)",
        line.fill.isValid() ? "polygon" : "polyline", points, formatSvgPaint(line.color), line.width,
        formatSvgPaint(line.fill),
        line.fill.alpha() < 255 ? std::format(R"( fill-opacity="{:.2f}")", line.fill.alphaF()) : "",
        line.dashes.empty() ? "" : std::format(R"( stroke-dasharray="{} {}")", line.dashes[0], line.dashes[1]));
}

std::string formatSvgShape(const Drawing::Text& text) {
    return std::format(
        R"svg(<text transform="translate({:.2f} {:.2f}) rotate({})" y="3.2" text-anchor="{}" fill="{}">{}</text>)svg",
        text.position.x(), text.position.y(), text.degrees,
        text.anchor == Qt::AlignLeft    ? "start"
        : text.anchor == Qt::AlignRight ? "end"
                                        : "middle",
        formatSvgPaint(text.color), escapeXml(text.text));
}

std::string formatSvgShape(const Drawing::Bitmap& bitmap) {
    QBuffer png;
    upscaleNearest(bitmap, 4).save(&png, "PNG");
    const QRectF& rect = bitmap.rect;
    return std::format(R"(<image x="{:.2f}" y="{:.2f}" width="{:.2f}" height="{:.2f}" preserveAspectRatio="none" )"
                       R"(xlink:href="data:image/png;base64,{}"/>)",
                       rect.x(), rect.y(), rect.width(), rect.height(), png.data().toBase64().toStdString());
}

} // namespace

QImage upscaleNearest(const Drawing::Bitmap& bitmap, double pixelsPerPoint) {
    const auto computeUpscaledLength = [&](int pixels, double points) {
        return pixels * std::max(1, qRound(pixelsPerPoint * points / std::max(pixels, 1)));
    };
    return bitmap.image.scaled(computeUpscaledLength(bitmap.image.width(), bitmap.rect.width()),
                               computeUpscaledLength(bitmap.image.height(), bitmap.rect.height()));
}

std::string toSvg(const Drawing& drawing, const QString& description) {
    std::string svg =
        std::format(R"(<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" role="img" )"
                    R"(width="{0:.1f}pt" height="{1:.1f}pt" viewBox="0 0 {0:.1f} {1:.1f}" stroke-linejoin="round" )"
                    R"(font-family="Helvetica, Arial, Liberation Sans, sans-serif" font-size="{2}"><desc>{3}</desc>)",
                    drawing.size.width(), drawing.size.height(), Drawing::fontSize, escapeXml(description));
    for (const auto& shape : drawing.shapes)
        svg += '\n' + std::visit([](const auto& item) { return formatSvgShape(item); }, shape);
    return svg + "\n</svg>\n";
}

} // namespace facefactor
