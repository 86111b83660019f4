#include "core/io/datasets/pair_list.h"

#include "tests/io/sample_files.h"
#include "tests/support/test.h"

#include <format>

namespace facefactor::test {

class PairListTest : public QObject {
    Q_OBJECT

    SampleDirectory directory_{
        makeFaceFiles({"faces/Al/Al_01.jpg", "faces/Al/Al_02.jpg", "faces/Cy/Cy_01.jpg", "faces/Cy/Cy_02.jpg"})};

    PairList readText(const QByteArray& text, const ReadOptions& options = {}) {
        return readPairList(directory_.writeFile("pairs.txt", text),
                            loadDataset(directory_.getPath("faces"), options).dataset);
    }

    /// Such as "0=1@0 0!2@1", with the fold after the @.
    static std::string describePairs(const PairList& list) {
        Strings texts;
        for (const ListedPair& pair : list.pairs)
            texts.push_back(std::format("{}{}{}@{}", pair.first, pair.isMated ? '=' : '!', pair.second, pair.fold));
        return joinText(texts, " ");
    }

private slots:
    void allFormatsParseToSamePairs_data() {
        QTest::addColumn<QByteArray>("text");
        const auto addRow = [](const char* name, const char* text) { QTest::newRow(name) << QByteArray(text); };
        addRow("LFW", "1\nAl\t1\t2\nAl\t1\tCy\t2\n");
        addRow("no header", "Al 1 2\nAl 1 Cy 2\n");
        addRow("LFW as CSV", "name,imagenum1,imagenum2,\r\nAl,1,2,\r\n\"Al\",1,Cy,2\r\n");
        addRow("Pandas index", ",name,a,b,c\n0,Al,1,2,\n1,Al,1,Cy,2.0\n");
        addRow("paths", "Al/Al_01.jpg Al/Al_02.jpg 1\nAl/Al_01.jpg Cy/Cy_02.jpg 0\n");
        addRow("flag first", "1 Al_01.jpg Al_02.jpg\n-1 Al_01.jpg Cy_02.jpg\n");
        addRow("no flag", "faces\\Al\\Al_01.jpg;faces\\Al\\Al_02.jpg\nAl/Al_01;Cy/Cy_02\n");
        addRow("more columns",
               "My pairs\nfile_x,file_y,score,same\nAl_01.jpg,Al_02.jpg,0,Yes\nAl_01.jpg,Cy_02.jpg,1,No\n");
    }
    void allFormatsParseToSamePairs() {
        QFETCH(QByteArray, text);
        const PairList list = readText(text);
        QCOMPARE(describePairs(list), "0=1@0 0!3@0");
        QVERIFY(list.skipped.empty());
    }

    void missingImageSkipsItsPairAndKeepsTheFolds() {
        const PairList list = readText("2 1\nDi 1 2\nAl 1 Cy 1\nCy 1 2\nAl 2 Cy 2\n");
        QCOMPARE(describePairs(list), "0!2@0 2=3@1 1!3@1");
        QCOMPARE(list.skipped.size(), 1U);
        QCOMPARE(list.skipped[0].second, "Di 2");
        VERIFY_CONTAINS(list.skipped[0].reason, "Line 2 names the image 'Di 1'");
    }

    void foldsComeFromAColumnOrFromEqualBlocks() {
        QCOMPARE(describePairs(readText("fold,a,b\n7,Al_01.jpg,Al_02.jpg\n9,Al_01.jpg,Cy_02.jpg\n")), "0=1@0 0!3@1");
        const QByteArray block = "Al 1 2\nCy 1 2\nAl 1 Cy 1\nAl 2 Cy 2\n";
        QCOMPARE(describePairs(readText(block + block)), describePairs(readText("2 2\n" + block + block)));
    }

    void matedFlagNeedsNoLabels() {
        QCOMPARE(describePairs(readText("Al_01.jpg Al_02.jpg 0\n", {.namePattern = ""})), "0!1@0");
        VERIFY_CONTAINS(captureError([&] { readText("Al_01.jpg Al_02.jpg\n", {.namePattern = ""}); }).what(),
                        "--labels");
    }

    void malformedListReportsCause() {
        for (const auto& [text, expected] : {std::pair{"Al 1 2\nAl 1\n", "Line 2"},
                                             {"Al one 2\nAl 1 2\n", "Line 1"},
                                             {"Al_01.jpg Al_02.jpg maybe\n", "'maybe'"},
                                             {"name,a,b\nAl,,2\nCy,1,2\n", "Line 2"},
                                             {"2 1\nAl 1 2\n", "promises 4"},
                                             {"Di 1 2\n", "no pair of this dataset"},
                                             {"Some notes.\n", "has no pair"}})
            VERIFY_CONTAINS(captureError([&] { readText(text); }).what(), expected);
    }
};

FACEFACTOR_TEST(pair_list, PairListTest);

} // namespace facefactor::test

#include "pair_list_test.moc"
