#include "core/report/figures/figure_export.h"

#include "core/base/version.h"
#include "core/io/files/qt_text.h"
#include "core/report/figures/layout.h"
#include "core/report/figures/svg.h"

#include <QPainter>
#include <QPdfWriter>

#include <algorithm>
#include <format>

namespace facefactor {
namespace {

constexpr double pointsPerInch = 72;

Drawing makeDrawing(Figure figure, const PrintOptions& options) {
    if (auto* chart = get_if<CurveChart>(&figure)) {
        chart->x.isLogarithmic = options.isLogarithmicX.value_or(chart->x.isLogarithmic);
        chart->y.isLogarithmic = options.isLogarithmicY.value_or(chart->y.isLogarithmic);
    }
    const double width = std::round((options.columns == 1 ? 84 : 174) / 25.4 * pointsPerInch);
    Drawing drawing = std::visit([&](const auto& kind) { return layOutFigure(kind, width); }, figure);
    drawing.size.setHeight(std::ceil(drawing.size.height()));
    return drawing;
}

void paintShape(QPainter& painter, const Drawing::Line& line) {
    QPen pen(line.color, line.width, line.color.isValid() ? Qt::SolidLine : Qt::NoPen, Qt::FlatCap, Qt::RoundJoin);
    if (!line.dashes.empty())
        pen.setDashPattern({line.dashes[0] / line.width, line.dashes[1] / line.width});
    painter.setPen(pen);
    painter.setBrush(line.fill.isValid() ? QBrush(line.fill) : QBrush());
    line.fill.isValid() ? painter.drawPolygon(line.points) : painter.drawPolyline(line.points);
}

void paintShape(QPainter& painter, const Drawing::Text& text) {
    // Qt snaps glyphs to whole pixels, so the font is enlarged and the painter scaled down.
    constexpr int fontOversampling = 10;
    QFont font({"Helvetica", "Arial", "Liberation Sans"});
    font.setStyleHint(QFont::SansSerif);
    font.setHintingPreference(QFont::PreferNoHinting);
    font.setPixelSize(fontOversampling * static_cast<int>(Drawing::fontSize));
    const double length = QFontMetricsF(font).horizontalAdvance(text.text);
    painter.save();
    painter.translate(text.position);
    painter.rotate(text.degrees);
    painter.scale(1.0 / fontOversampling, 1.0 / fontOversampling);
    painter.setFont(font);
    painter.setPen(text.color);
    painter.drawText(QPointF(text.anchor == Qt::AlignLeft    ? 0
                             : text.anchor == Qt::AlignRight ? -length
                                                             : -length / 2,
                             3.2 * fontOversampling),
                     text.text);
    painter.restore();
}

void paintShape(QPainter& painter, const Drawing::Bitmap& bitmap) {
    painter.drawImage(bitmap.rect, upscaleNearest(bitmap, 4));
}

void paintDrawing(QPaintDevice& device, const Drawing& drawing, int dotsPerInch) {
    QPainter painter(&device);
    painter.scale(dotsPerInch / pointsPerInch, dotsPerInch / pointsPerInch);
    paintShapes(painter, drawing);
}

} // namespace

void paintShapes(QPainter& painter, const Drawing& drawing) {
    painter.setRenderHints(QPainter::Antialiasing | QPainter::SmoothPixmapTransform | QPainter::LosslessImageRendering);
    for (const auto& shape : drawing.shapes)
        std::visit([&](const auto& item) { paintShape(painter, item); }, shape);
}

const FileType figureFiles{"a figure of FaceFactor's", [](const std::filesystem::path& path) {
                               // A PDF stores its creator in UTF-16.
                               using namespace std::string_view_literals;
                               return fileContains(path, "Made by FaceFactor") ||
                                      fileContains(path, "F\0a\0c\0e\0F\0a\0c\0t\0o\0r"sv);
                           }};

bool isEmpty(const Figure& figure) {
    if (const auto* chart = get_if<CurveChart>(&figure))
        return std::ranges::all_of(chart->curves, [](const Curve& curve) { return curve.x.empty(); });
    if (const auto* grid = get_if<HeatmapChart>(&figure))
        return grid->values.array().isNaN().all();
    if (const auto* explanation = get_if<ExplanationSheet>(&figure))
        return explanation->codes.values.size() == 0;
    if (const auto* diagram = get_if<RankDiagram>(&figure))
        return diagram->entries.empty();
    return get<ImageSheet>(figure).blocks.empty();
}

QImage renderFigure(const Figure& figure, const PrintOptions& options, int dotsPerInch) {
    const Drawing drawing = makeDrawing(figure, options);
    QImage image((drawing.size * dotsPerInch / pointsPerInch).toSize(), QImage::Format_RGB32);
    image.fill(Qt::white);
    paintDrawing(image, drawing, dotsPerInch);
    image.setDotsPerMeterX(qRound(dotsPerInch / 0.0254));
    image.setDotsPerMeterY(image.dotsPerMeterX());
    return image;
}

void exportFigure(const Figure& figure, const PrintOptions& options, const QStringList& provenance,
                  const std::filesystem::path& path) {
    const QString creator = QString("Made by FaceFactor ") + getVersion();
    const std::string suffix = toLowerAscii(path.extension().string());
    const bool showsFaces =
        std::holds_alternative<ImageSheet>(figure) || std::holds_alternative<ExplanationSheet>(figure);
    const auto content = showsFaces ? FileContent::Faces : FileContent::General;
    if (suffix == ".svg") {
        writeText(path, toSvg(makeDrawing(figure, options), (QStringList{creator} + provenance).join(u'\n')), content);
    } else if (suffix == ".png") {
        QImage image = renderFigure(figure, options, 600);
        image.setText("Software", creator);
        image.setText("Description", provenance.join(u'\n'));
        const auto writePng = [&](QIODevice& file) {
            if (!image.save(&file, "PNG"))
                throw Error(std::format("'{}' was not written: {}.", path.string(), file.errorString().toStdString()));
        };
        writeAtomically(path, writePng, content);
    } else if (suffix == ".pdf") {
        const Drawing drawing = makeDrawing(figure, options);
        const auto writePdf = [&](QIODevice& file) {
            QPdfWriter pdf(&file);
            pdf.setCreator(creator);
            pdf.setTitle(provenance.join("; "));
            pdf.setPageSize(QPageSize(drawing.size, QPageSize::Point, {}, QPageSize::ExactMatch));
            pdf.setPageMargins({});
            paintDrawing(pdf, drawing, pdf.resolution());
        };
        writeAtomically(path, writePdf, content);
    } else {
        throw Error(std::format("The name '{}' must end in .pdf, .svg or .png.", path.filename().string()));
    }
}

} // namespace facefactor
