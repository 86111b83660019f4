#include "tests/io/sample_files.h"
#include "tests/support/test.h"

#include <QStringEncoder>

namespace facefactor::test {

class ListReaderTest : public QObject {
    Q_OBJECT

    SampleDirectory directory_{makeFaceFiles({"a/1.pgm", "a/é 2.pgm", "b/1"})};

    std::filesystem::path writeList(const QByteArray& text) { return directory_.writeFile("list.csv", text); }

private slots:
    void listDialectsParseIdentically_data() {
        QTest::addColumn<QByteArray>("text");
        const QByteArray clean = "a/1.pgm,Zoë\na/é 2.pgm,Zoë\nb/1,Al B\n";
        const auto replaceText = [&](const char* from, const QByteArray& to) {
            return QByteArray(clean).replace(from, to);
        };
        const QByteArray root = directory_.getPath().c_str();
        QTest::newRow("clean") << clean;
        QTest::newRow("semicolons") << replaceText(",", ";");
        QTest::newRow("tabs") << replaceText(",", "\t");
        QTest::newRow("spaces around") << replaceText(",", " , ");
        QTest::newRow("header") << "path,person\n" + clean;
        QTest::newRow("foreign header") << "Datei,Wer\n" + clean;
        QTest::newRow("titles") << "sep=,\nFaces, version 1.2\n\npath,person\n" + clean;
        QTest::newRow("repeated header") << "path,person\n" + replaceText("b/1", "path,person\n# more\nb/1");
        QTest::newRow("decomposed") << replaceText("Zoë", "Zoe\u0308");
        QTest::newRow("no-break space") << replaceText("Al B", "Al\u00A0B");
        QTest::newRow("BOM") << "\xEF\xBB\xBF" + clean;
        QTest::newRow("UTF-16") << QByteArray(
            QStringEncoder(QStringEncoder::Utf16, QStringEncoder::Flag::WriteBom)(QString(clean)));
        QTest::newRow("CRLF") << replaceText("\n", "\r\n");
        QTest::newRow("CR") << replaceText("\n", "\r");
        QTest::newRow("blank rows") << replaceText("\n", "\n\n,\n");
        QTest::newRow("empty columns") << replaceText("\n", ",,\n");
        QTest::newRow("no last newline") << clean.trimmed();
        QTest::newRow("backslashes") << replaceText("/", "\\");
        QTest::newRow("dots") << replaceText("a/", "./b/../a/");
        QTest::newRow("absolute") << replaceText("a/", root + "/a/");
        QTest::newRow("quotes") << QByteArray("\"a/1.pgm\" \"Zoë\"\n\"a/é 2.pgm\"  Zoë\nb/1 \"Al B\"");
        QTest::newRow("more columns") << QByteArray(
            ",Subject ID,age,file\n0,Zoë,3,a/1.pgm\n1,Zoë,4,a/é 2.pgm\n2,Al B,5,b/1");
    }
    void listDialectsParseIdentically() {
        QFETCH(QByteArray, text);
        const LoadedDataset loaded = loadDataset(writeList(text));
        QCOMPARE(joinPersonNames(loaded), "Zoë,Zoë,Al B");
        QCOMPARE(loaded.dataset.skipped.size(), 0U);
        for (int i = 0; i < 3; ++i)
            QVERIFY(loaded.dataset.samples[i].image->toByteImage() == makeFacePixels(i));
    }

    void keepsSeparatorsInNames() {
        QCOMPARE(loadDataset(writeList("a/1.pgm;Doe, J\nb/1;\"O\"\"N; \"\"x\"\"\"")).dataset.people,
                 (Strings{"Doe, J", "O\"N; \"x\""}));
    }

    void readsPandasLabels() {
        const LoadedDataset loaded = loadDataset(writeList("a/1.pgm,7.0\na/é 2.pgm,7\nb/1,NaN\n"));
        QCOMPARE(joinPersonNames(loaded), "7,7");
        VERIFY_CONTAINS(getSkipReason(loaded, "b/1"), "no person");
    }

    void readsListWithoutLabels() { QCOMPARE(joinPersonNames(loadDataset(writeList("a/1.pgm\na/é 2.pgm\n"))), ","); }

    void unclosedQuoteReportsLineNumber() {
        for (const char* lastNote : {"plain", "\"hat", "5\""})
            VERIFY_CONTAINS(
                getLoadError(
                    writeList(QByteArray("path,person,note\r\na/1.pgm,x,\"big glasses\r\na/é 2.pgm,x,plain\r\nb/1,y,") +
                              lastNote)),
                "Line 2");
        QCOMPARE(joinPersonNames(loadDataset(writeList("path,person,note\na/1.pgm,x,\"two\nlines, here\"\nb/1,y,\n"))),
                 "x,y");
    }

    void labelColumnCanBeChosen() {
        const auto path = writeList("path,label,person\na/1.pgm,0,x\nb/1,0,y\n");
        QCOMPARE(loadDataset(path).dataset.inferredOptions.front().value, "person");
        QCOMPARE(joinPersonNames(loadDataset(path, {.labelVariable = "Label"})), "0,0");
        VERIFY_CONTAINS(getLoadError(path, {.labelVariable = "who"}), "label, person");
        VERIFY_CONTAINS(getLoadError(writeList("a/1.pgm,x,1\nb/1,y,2\n")), "--label-variable");
    }

    void emptyPersonColumnGivesNoLabels() {
        QCOMPARE(joinPersonNames(loadDataset(writeList("path,person,age\na/1.pgm,,30\nb/1,,41\n"))), ",");
    }

    void unlabeledListAcceptsNamePattern() {
        const auto path = directory_.writeFile("lists/deep/paths.txt", "../../a/1.pgm\n../../b/1\n../../a/é 2.pgm\n");
        QCOMPARE(loadDataset(path).namePatterns, Strings{"{person}/*"});
        for (const char* pattern : {"{person}/*", "*/{person}/*"})
            QCOMPARE(joinPersonNames(loadDataset(path, {.namePattern = pattern})), "a,b,a");
    }

    void reportsSkippedRows() {
        const LoadedDataset loaded = loadDataset(writeList("gone.pgm,x\na/1.pgm,x\na/1.pgm,y\nb/1,\n,z\n"));
        QCOMPARE(joinPersonNames(loaded), "x");
        VERIFY_CONTAINS(getSkipReason(loaded, "gone.pgm"), "does not exist");
        VERIFY_CONTAINS(getSkipReason(loaded, "a/1.pgm"), "same file as 'x'");
        VERIFY_CONTAINS(getSkipReason(loaded, "b/1"), "no person");
        VERIFY_CONTAINS(getSkipReason(loaded, ", z"), "no path");
    }

    void listErrorReportsCause() {
        VERIFY_CONTAINS(getLoadError(writeList("a/1.pgm,x,1\nb/1,y,2\n")), "calls one of them 'person'");
        VERIFY_CONTAINS(getLoadError(writeList("a/1.pgm,Zo\xEB\nb/1,Al\n")), "CSV UTF-8");
        VERIFY_CONTAINS(getLoadError(writeList("other/1.pgm;0\n")), "other/1.pgm'");
        VERIFY_CONTAINS(getLoadError(writeList("Some notes.\n")), "names no image files");
        VERIFY_CONTAINS(getLoadError(writeList("a/1.pgm,\"x\nb/1,y\n")), "quotation mark");
        const auto huge = writeList("a/1.pgm,x\n");
        resize_file(huge, 100'000'001);
        VERIFY_CONTAINS(getLoadError(huge), "limit of 100 MB");
    }
};

FACEFACTOR_TEST(list_reader, ListReaderTest);

} // namespace facefactor::test

#include "list_reader_test.moc"
