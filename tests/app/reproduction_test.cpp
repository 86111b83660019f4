#include "core/io/files/qt_text.h"
#include "tests/app/workspace.h"
#include "tests/support/test.h"

namespace facefactor::test {

class ReproductionTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { SKIP_WITHOUT_REAL_FACES(); }

    void gkbnnmfReproducesPublishedNoiseTables() {
        const Workspace workspace;
        for (const QString recipe : {"gkbnnmf-table3", "gkbnnmf-table4"}) {
            // Only the last method.
            const QByteArray all = QByteArray::fromStdString(workspace.runCli("recipes " + recipe).standardOutput);
            workspace.writeFile("own.toml",
                                all.left(all.indexOf("[[method]]")) + all.mid(all.lastIndexOf("[[method]]")));
            const ProcessResult processResult = workspace.runCli("run own.toml -o out --json --dataset \"" +
                                                                 fromPath(getFaceDataDirectory() / "orl") + '"');
            VERIFY_DONE(processResult);
            const QJsonArray cells = processResult.parseJson()["cells"].toArray();
            QCOMPARE(cells.size(), 9);
            for (const QJsonValue cell : cells)
                QVERIFY(std::abs(cell["accuracy_mean"].toDouble() - cell["published"].toDouble()) < 0.06);
        }
    }
};

FACEFACTOR_TEST(reproduction, ReproductionTest);

} // namespace facefactor::test

#include "reproduction_test.moc"
