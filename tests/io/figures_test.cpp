#include "core/io/files/qt_text.h"
#include "core/report/charts/run_charts.h"
#include "core/report/charts/scales.h"
#include "core/report/figures/figure_export.h"
#include "core/report/figures/layout.h"
#include "tests/io/sample_files.h"
#include "tests/support/interrupted_save.h"
#include "tests/support/test.h"

#include <QProcess>
#include <QRegularExpression>
#include <QXmlStreamReader>

using namespace facefactor;

class FiguresTest : public QObject {
    Q_OBJECT

    static CurveChart makeDenseChart() {
        CurveChart chart{"A caption that must not be printed", {"Weight <λ>"}, makePercentAxis("Accuracy"), {}, true};
        for (int series = 0; series < 7; ++series)
            chart.curves.push_back({.name = std::format("gkbnnmf, rank=100, kernel=poly, kernel.degree={}", series),
                                    .stroke = {series},
                                    .x = {0, 0.001, 0.1, 10},
                                    .y = {99, 90.0 - series, 50, 2},
                                    .errors = {40, 1, 1, 80}});
        chart.x.isLogarithmic = true;
        return chart;
    }

    static QRectF computeTextBounds(const Drawing::Text& text) {
        const double width = estimateTextWidth(text.text);
        const double start = text.anchor == Qt::AlignLeft ? 0 : text.anchor == Qt::AlignRight ? -width : -width / 2;
        return QTransform::fromTranslate(text.position.x(), text.position.y())
            .rotate(text.degrees)
            .mapRect(QRectF(start, -3.5, width, 7));
    }

private slots:
    void logAxisSpacesDecadesEvenlyAndKeepsZero() {
        const CurveChart plain = applyAxisScales(makeDenseChart());
        const std::vector<double>& x = plain.curves[0].x;
        QCOMPARE(x, (std::vector<double>{-4, -3, -1, 1}));
        QCOMPARE(plain.x.ticks.at(x[0]), "0");
        QCOMPARE(plain.x.ticks.at(x[1]), "0.001");
        QCOMPARE(plain.x.inverseTransform(x[0]), 0);
    }

    void errorBarsRespectAxisLimits() {
        const Bounds range = computeAxisRange(makeDenseChart(), &CurveChart::y);
        QVERIFY(range.minimum > -5 && range.minimum < 0 && range.maximum > 100 && range.maximum < 105);
    }

    void overlaidCurvesShareOneScale() {
        const SolverStage small{"a", {{1, 16, 5}, {2, 4, 5}}, {}, 0.1};
        const SolverStage large{"b", {{1, 9e6, 0}, {2, 1e6, 0}}, {}, 0.2};
        const CurveChart chart = makeConvergenceChart({{"small", 0, {small}}, {"large", 1, {small, large}, 1}}, {});
        QCOMPARE(chart.curves.at(0).y, (std::vector{0.2, 0.1}));
        QVERIFY(std::abs(chart.curves.at(1).y.front() - 0.6) < 1e-12);
    }

    void shortenedNamesKeepDistinguishingSettings() {
        QCOMPARE(abbreviateNames({"gkbnnmf, kernel=poly, rank=40, seed=1", "gkbnnmf, kernel=poly, rank=40, seed=2",
                                  "pca, rank=40, whiten=true"},
                                 16),
                 (Strings{"gkbnnmf, …, seed=1", "gkbnnmf, …, seed=2", "pca, rank=40, whiten=true"}));
    }

    void textNeitherOverlapsNorLeavesPage() {
        const Strings names{"centerlight", "glasses", "happy", "leftlight", "noglasses", "rightlight", "surprised"};
        const HeatmapChart grid{"", "Condition", "Method", names, {"nmf", "pca"}, Matrix::Ones(2, 7)};
        const ImageBlock block{"A method with a rather long name",
                               std::vector(16, test::toGrayQImage(test::makeFacePixels(1)))};
        for (const Figure& figure : std::vector<Figure>{makeDenseChart(), grid, ImageSheet{.blocks = {5, block}}}) {
            for (const double width : {238, 493}) {
                const Drawing drawing = std::visit([&](const auto& kind) { return layOutFigure(kind, width); }, figure);
                std::vector<QRectF> taken;
                for (const auto& shape : drawing.shapes) {
                    const auto* text = get_if<Drawing::Text>(&shape);
                    if (text == nullptr)
                        continue;
                    const QRectF bounds = computeTextBounds(*text);
                    QVERIFY2(QRectF({}, drawing.size).adjusted(-0.5, -0.5, 0.5, 0.5).contains(bounds),
                             qPrintable(text->text));
                    QVERIFY2(std::ranges::none_of(taken, [&](const QRectF& other) { return other.intersects(bounds); }),
                             qPrintable(text->text));
                    taken.push_back(bounds);
                }
                QVERIFY(taken.size() >= 5);
            }
        }
    }

    void exportUsesColumnWidthAndOmitsTitle() {
        const test::SampleDirectory directory;
        for (const char* name : {"a.pdf", "a.svg", "a.png"}) {
            exportFigure(makeDenseChart(), {.columns = 2}, {"seed=7"}, directory.getPath(name));
            QVERIFY(figureFiles.matches(directory.getPath(name)));
        }
        const QImage png(fromPath(directory.getPath("a.png")));
        QCOMPARE(qRound(1000.0 * png.width() / png.dotsPerMeterX()), 174);
        QCOMPARE(png.text("Description"), "seed=7");

        QFile svg(directory.getPath("a.svg"));
        QVERIFY(svg.open(QIODevice::ReadOnly));
        QXmlStreamReader xml(&svg);
        QStringList texts;
        while (!xml.atEnd())
            texts << (xml.readNext() == QXmlStreamReader::Characters ? xml.text().toString() : QString());
        QVERIFY(!xml.hasError() && texts.contains("Weight <λ>") && texts.filter("caption").empty());

        QProcess poppler;
        poppler.start("pdftotext", {"-bbox", fromPath(directory.getPath("a.pdf")), "-"});
        if (!poppler.waitForFinished())
            QSKIP("This needs pdftotext.");
        const QString words = poppler.readAll();
        QVERIFY(words.count("<page ") == 1 && words.contains("width=\"493") && !words.contains("caption"));
        const auto word = QRegularExpression(R"re(yMin="([\d.]+)".*yMax="([\d.]+)">Weight)re").match(words);
        QCOMPARE_GE(word.captured(2).toDouble() - word.captured(1).toDouble(), 9);
    }

    void interruptedExportPreservesExistingFigure() {
        const test::SampleDirectory directory;
        const CurveChart chart{.curves = {{.name = "a", .x = {0, 1}, .y = {1, 3}}}};
        for (const char* name : {"a.png", "a.pdf", "a.svg"})
            QCOMPARE(test::checkInterruptedSaves(directory.getPath(name),
                                                 [&] { exportFigure(chart, {}, {}, directory.getPath(name)); }),
                     "");
    }
};

FACEFACTOR_TEST(figures, FiguresTest);

#include "figures_test.moc"
