#include "core/base/random.h"
#include "core/data/demo_faces.h"
#include "core/io/datasets/matrix_geometry.h"
#include "core/io/storage/npy.h"
#include "tests/io/sample_files.h"
#include "tests/support/test.h"

#include <matio.h>
#include <sys/file.h>

namespace facefactor::test {

class MatrixReaderTest : public QObject {
    Q_OBJECT

    using Numbers = Eigen::MatrixXd;
    static constexpr ImageSize size{24, 30};
    static constexpr int count = 6;

    SampleDirectory directory_;

    /// One face in each row, from 0 to 255.
    static Numbers makeFaceRows(bool isRowMajor = false) {
        Numbers rows(count, size.getPixelCount());
        for (int i = 0; i < count; ++i) {
            const Numbers face = makeFacePixels(i).cast<double>();
            rows.row(i) = (isRowMajor ? Numbers(face.transpose()) : face).reshaped();
        }
        return rows;
    }

    static Numbers makeLabels() { return Eigen::VectorXd{{1, 1, 2, 2, 3, 3}}; }

    static matvar_t* makeNumericArray(const char* name, Numbers values, std::vector<std::size_t> shape = {}) {
        if (shape.empty())
            shape = {static_cast<std::size_t>(values.rows()), static_cast<std::size_t>(values.cols())};
        return Mat_VarCreate(name, MAT_C_DOUBLE, MAT_T_DOUBLE, static_cast<int>(shape.size()), shape.data(),
                             values.data(), 0);
    }

    static matvar_t* makeCharArray(const char* name, std::u16string columns, std::size_t rows = 1) {
        std::array shape{rows, columns.size() / rows};
        return Mat_VarCreate(name, MAT_C_CHAR, MAT_T_UINT16, 2, shape.data(), columns.data(), 0);
    }

    static matvar_t* makeCellArray(const char* name, const std::vector<std::u16string>& texts) {
        std::array<std::size_t, 2> shape{texts.size(), 1};
        matvar_t* array = Mat_VarCreate(name, MAT_C_CELL, MAT_T_CELL, 2, shape.data(), nullptr, 0);
        for (int i = 0; i < std::ssize(texts); ++i)
            Mat_VarSetCell(array, i, makeCharArray(nullptr, texts[i]));
        return array;
    }

    static matvar_t* makeSparseOneHot(const char* name) {
        std::array<mat_uint32_t, count> rows{0, 1, 2, 3, 4, 5};
        std::array<mat_uint32_t, 4> starts{0, 2, 4, 6};
        std::vector<double> ones(count, 1);
        mat_sparse_t sparse{count, rows.data(), count, starts.data(), 4, count, ones.data()};
        std::array<std::size_t, 2> shape{count, 3};
        return Mat_VarCreate(name, MAT_C_SPARSE, MAT_T_DOUBLE, 2, shape.data(), &sparse, 0);
    }

    std::filesystem::path writeMatFile(std::initializer_list<matvar_t*> variables, mat_ft version = MAT_FT_MAT5) {
        auto path = directory_.getPath("faces.mat");
        mat_t* file = Mat_CreateVer(path.c_str(), nullptr, version);
        for (matvar_t* variable : variables) {
            Mat_VarWrite(file, variable, MAT_COMPRESSION_ZLIB);
            Mat_VarFree(variable);
        }
        Mat_Close(file);
        return path;
    }

    static bool hasExpectedFaces(const LoadedDataset& loaded) {
        int seed = 0;
        return loaded.dataset.samples.size() == count && std::ranges::all_of(loaded.dataset.samples, [&](auto& sample) {
                   return sample.image->getSize() == size && sample.image->toByteImage() == makeFacePixels(seed++);
               });
    }

    std::filesystem::path writeNpy(const QString& name, const Matrix& values) {
        return directory_.writeFile(name, QByteArray::fromStdString(encodeNpy(values)));
    }

    /// The faces with their pixels along the rows. `formatLabels` gives the cells before the pixels of a row.
    std::filesystem::path writeTable(const std::string& labelTitles,
                                     const std::function<std::string(int)>& formatLabels, bool sortsTitles = false,
                                     const std::string& lastRow = {}) {
        std::vector<std::pair<std::string, int>> columns;
        columns.reserve(size.getPixelCount());
        for (int pixel = 0; pixel < size.getPixelCount(); ++pixel)
            columns.emplace_back("pixel" + std::to_string(pixel), pixel);
        if (sortsTitles)
            std::ranges::sort(columns);
        const Numbers values = makeFaceRows(true);
        std::string text = labelTitles;
        for (const auto& [title, pixel] : columns)
            text += "," + title;
        for (int row = 0; row < count; ++row) {
            text += "\n" + formatLabels(row);
            for (const auto& [title, pixel] : columns)
                text += "," + toText(values(row, pixel));
        }
        return directory_.writeFile("table.csv", QByteArray::fromStdString(text + "\n" + lastRow));
    }

    static std::string formatPerson(int row) { return "s" + std::to_string(row / 2); }

private slots:
    void tableSelectsPersonColumnLikeList() {
        for (const char* titles : {"label,person", "id,name"}) {
            const auto path =
                writeTable(titles, [](int row) { return std::to_string(row % 2) + "," + formatPerson(row); });
            QVERIFY(hasExpectedFaces(loadDataset(path)));
            QCOMPARE(joinPersonNames(loadDataset(path)), "s0,s0,s1,s1,s2,s2");
            QCOMPARE(joinPersonNames(loadDataset(path, {.guessVersion = 1})), "0,1,0,1,0,1");
        }
    }

    void tableOrdersPixelsByTheirTitles() {
        QVERIFY(hasExpectedFaces(loadDataset(writeTable("person", formatPerson, true))));
    }

    void tableSkipsSummaryRows() {
        const Eigen::RowVectorXd sums = makeFaceRows(true).colwise().sum();
        const Eigen::RowVectorXd means = sums / count;
        for (const std::string& row : {"Total," + joinNumbers(sums, ","), "Summe," + joinNumbers(sums, ","),
                                       "Mittel," + joinNumbers(means, ","), std::string("Total,6")}) {
            const LoadedDataset loaded = loadDataset(writeTable("person", formatPerson, false, row));
            QVERIFY(hasExpectedFaces(loaded));
            VERIFY_CONTAINS(getSkipReason(loaded, "line 8"), "total");
        }
    }

    void detectsLabelColumnWhenLengthIsSquare() {
        const Dataset demo = generateDemoFaces({6, 8, {30, 32}});
        Numbers data(48, 961);
        for (int i = 0; i < 48; ++i) {
            data.row(i).head(960) = demo.samples[i].image->toByteImage().cast<double>().reshaped();
            // A dark corner, from which labels of 0 and 1 do not stand out.
            data.row(i).tail(5) << 4, 3, 2, i % 3 == 0 ? 1 : 0, i / 8 % 2;
        }
        const LoadedDataset loaded = loadDataset(writeMatFile({makeNumericArray("X", data)}));
        QCOMPARE(loaded.dataset.workingSize, (ImageSize{30, 32}));
        QCOMPARE(loaded.dataset.people, (Strings{"0", "1"}));
    }

    void sideLitFacesStayUpright() {
        const Dataset demo = generateDemoFaces({6, 8, {28, 36}});
        Numbers data(28 * 36, 48);
        const Eigen::RowVectorXf light = Eigen::RowVectorXf::LinSpaced(28, 0, 1);
        for (int i = 0; i < 48; ++i)
            data.col(i) =
                ((0.15F * demo.samples[i].image->toFloatImage()).rowwise() + 0.85F * light).cast<double>().reshaped();
        const auto path = writeMatFile({makeNumericArray("X", data, {36, 28, 48})});
        QCOMPARE(loadDataset(path, {.guessVersion = 1}).dataset.workingSize, (ImageSize{36, 28}));
        QCOMPARE(loadDataset(path).dataset.workingSize, (ImageSize{28, 36}));
        QVERIFY(!isMeanImageSideways(data.cast<float>(), {28, 36}, SymmetryEvidence::DetailOrConsistentShading));
    }

    void featureVectorsAreReadUnchanged() {
        Random random(1);
        const Matrix signedRows = 9 * random.drawUniformMatrix(80, 512).array() - 4.5F;
        const Matrix lowRank = 40 * random.drawUniformMatrix(300, 5) * random.drawUniformMatrix(5, 97);
        for (const Matrix& values : {signedRows, lowRank}) {
            const auto path = writeNpy("vectors.npy", values);
            const LoadedDataset loaded = loadDataset(path);
            QVERIFY(loaded.dataset.hasFeatureVectors);
            QCOMPARE(std::ssize(loaded.dataset.samples), values.rows());
            QVERIFY(loaded.dataset.samples[7].image->toFloatImage() == values.row(7).transpose());
            QCOMPARE(computeFingerprint(loadDataset(path, loaded.resolvedOptions).dataset),
                     computeFingerprint(loaded.dataset));
            QVERIFY(!loadDataset(path, {.hasFeatureVectors = false}).dataset.hasFeatureVectors);
        }
        const auto path = writeMatFile({makeNumericArray("X", makeFaceRows())});
        QVERIFY(loadDataset(path, {.hasFeatureVectors = true}).dataset.samples[1].image->toFloatImage() ==
                makeFaceRows().row(1).transpose().cast<float>());
        VERIFY_CONTAINS(getLoadError(path, {.imageSize = size, .hasFeatureVectors = true}), "takes no --image-size");
    }

    void featureTableExcludesLabelColumn() {
        const LoadedDataset loaded = loadDataset(
            directory_.writeFile("small.csv", ",width,depth,mass,age,label\n0,5.1,3.5,1.4,0.2,1\n1,4.9,3,1.4,0.7,"
                                              "1\n2,7,3.2,4.7,1.4,2\n3,6.4,3.1,4.5,1.5,2\n"));
        QCOMPARE(joinPersonNames(loaded), "1,1,2,2");
        QVERIFY(loaded.dataset.samples[2].image->toFloatImage() == Eigen::Vector4f(7, 3.2F, 4.7F, 1.4F));
    }

    void divisorAndSampleAxisCanBeSet() {
        const auto path = writeMatFile({makeNumericArray("X", makeFaceRows())});
        QVERIFY(loadDataset(path, {.divisor = 510.0F})
                    .dataset.samples[0]
                    .image->toFloatImage()
                    .isApprox(makeFacePixels(0).cast<float>() / 510));
        QCOMPARE(std::ssize(loadDataset(path, {.sampleAxis = "last"}).dataset.samples), size.getPixelCount());
        VERIFY_CONTAINS(getLoadError(path, {.sampleAxis = "rows"}), "first or last");
    }

    void unnamedPartsCanBeJoined() {
        const auto path = writeMatFile({makeNumericArray("arr_0", makeFaceRows().topRows(4)),
                                        makeNumericArray("arr_1", makeLabels().topRows(4)),
                                        makeNumericArray("arr_2", makeFaceRows().bottomRows(2)),
                                        makeNumericArray("arr_3", makeLabels().bottomRows(2))});
        VERIFY_CONTAINS(getLoadError(path), "arr_0+arr_2");
        const LoadedDataset loaded = loadDataset(path, {.dataVariable = "arr_0+arr_2"});
        QVERIFY(hasExpectedFaces(loaded));
        QCOMPARE(joinPersonNames(loaded), "1,1,2,2,3,3");
    }

    void readsSeparateLabelFile() {
        const auto path = writeMatFile({makeNumericArray("X", makeFaceRows().transpose())});
        for (const auto& file :
             {writeNpy("answers.npy", makeLabels().cast<float>()), directory_.writeFile("a.txt", "1\n1\n2\n2\n3\n3\n"),
              directory_.writeFile("b.csv", ",0\r\n0,1\r\n1,1\r\n2,2\r\n3,2\r\n4,3\r\n5,3\r\n"),
              directory_.writeFile("c.txt", "1 1 2 2 3 3"),
              directory_.writeFile("d.csv", "id;person\n1;1\n2;1\n3;2\n4;2\n5;3\n6;3")})
            QCOMPARE(joinPersonNames(loadDataset(path, {.labelFile = file})), "1,1,2,2,3,3");
        VERIFY_CONTAINS(getLoadError(path, {.labelFile = directory_.writeFile("a.txt", "1\n1\n2\n")}), "has 3 labels");
        VERIFY_CONTAINS(getLoadError(path, {.labelFile = directory_.writeFile("a.txt", "")}), "has no labels");
    }

    void npyMayHaveReorderedKeysAndTrailingData() {
        const std::string plain = encodeNpy(Matrix(makeFaceRows().cast<float>()));
        QByteArray bytes = QByteArray::fromStdString(plain + "trailing");
        const std::string before = "'descr': '<f4', 'fortran_order': True, 'shape': (6, 720)";
        QVERIFY(plain.contains(before));
        bytes.replace(before.c_str(), R"("shape": (6, 720), "fortran_order": True, "descr": "<f4")");
        QVERIFY(hasExpectedFaces(loadDataset(directory_.writeFile("a.npy", bytes), {.imageSize = size})));
        VERIFY_CONTAINS(getLoadError(directory_.writeFile("a.npy", bytes.chopped(9))), "cut off");
    }

    void version73OpensWithoutALock() {
        QFile file(writeMatFile({makeNumericArray("X", makeFaceRows())}, MAT_FT_MAT73));
        QVERIFY(file.open(QIODevice::ReadOnly));
        QCOMPARE(flock(file.handle(), LOCK_EX | LOCK_NB), 0);
        QVERIFY(hasExpectedFaces(loadDataset(directory_.getPath("faces.mat"))));
    }

    void readsRowsColumnsAndStacks() {
        for (const mat_ft version : {MAT_FT_MAT4, MAT_FT_MAT5, MAT_FT_MAT73}) {
            for (const Numbers& data :
                 {makeFaceRows(), Numbers(makeFaceRows().transpose()), Numbers(makeFaceRows() / 255)}) {
                const LoadedDataset loaded = loadDataset(
                    writeMatFile({makeNumericArray("fea", data), makeNumericArray("gnd", makeLabels())}, version));
                QVERIFY(hasExpectedFaces(loaded));
                QCOMPARE(joinPersonNames(loaded), "1,1,2,2,3,3");
                QVERIFY(hasExpectedFaces(loadDataset(directory_.getPath("faces.mat"), loaded.resolvedOptions)));
                const LoadedDataset unlabeledData = loadDataset(writeMatFile({makeNumericArray("X", data)}, version));
                QVERIFY(hasExpectedFaces(unlabeledData));
                QVERIFY(unlabeledData.dataset.people.empty());
            }
        }
        QVERIFY(hasExpectedFaces(
            loadDataset(writeMatFile({makeNumericArray("X", makeFaceRows().transpose(), {30, 24, count})}))));
        QVERIFY(hasExpectedFaces(loadDataset(writeMatFile({makeNumericArray("X", makeFaceRows(), {count, 30, 24})}))));
    }

    void readsAllLabelEncodings() {
        Numbers oneHot = Numbers::Zero(count, 3);
        for (int i = 0; i < count; ++i)
            oneHot(i, i / 2) = 1;
        for (const mat_ft version : {MAT_FT_MAT5, MAT_FT_MAT73}) {
            const auto loadPersonNames = [&](matvar_t* variable) {
                return joinPersonNames(
                    loadDataset(writeMatFile({makeNumericArray("X", makeFaceRows()), variable}, version)));
            };
            QCOMPARE(loadPersonNames(makeNumericArray("who", makeLabels().transpose().array() + 20240000)),
                     "20240001,20240001,20240002,20240002,20240003,20240003");
            QCOMPARE(loadPersonNames(makeNumericArray("T", oneHot)), "1,1,2,2,3,3");
            QCOMPARE(loadPersonNames(makeNumericArray("T", 2 * oneHot.transpose().array() - 1)), "1,1,2,2,3,3");
            QCOMPARE(loadPersonNames(makeSparseOneHot("Y")), "1,1,2,2,3,3");
            QCOMPARE(loadPersonNames(makeCharArray("names", u"aabbcc11  éé", count)), "a1,a1,b,b,cé,cé");
            QCOMPARE(loadPersonNames(makeCellArray("names", {u"Zoë", u"Zoë", u"山田", u"山田", u"Al B", u"Al B"})),
                     "Zoë,Zoë,山田,山田,Al B,Al B");
        }
    }

    void selectsLabelVariable() {
        const auto path = writeMatFile({makeNumericArray("X", makeFaceRows()),
                                        makeNumericArray("pose", Eigen::VectorXd{{1, 2, 1, 2, 1, 2}}),
                                        makeNumericArray("gnd", makeLabels())});
        QCOMPARE(loadDataset(path).labelVariables, (Strings{"gnd", "pose"}));
        QCOMPARE(joinPersonNames(loadDataset(path, {.labelVariable = "pose"})), "1,2,1,2,1,2");
        QVERIFY(loadDataset(path, {.labelVariable = ""}).dataset.people.empty());
        VERIFY_CONTAINS(getLoadError(path, {.labelVariable = "Y"}), "'gnd' (6x1)");
        VERIFY_CONTAINS(getLoadError(writeMatFile(
                            {makeNumericArray("X", makeFaceRows()), makeNumericArray("gnd", makeLabels().topRows(5))})),
                        "'gnd' does not");
        QVERIFY(hasExpectedFaces(loadDataset(
            writeMatFile({makeNumericArray("X", makeFaceRows()), makeNumericArray("mu", makeFaceRows().row(0))}))));
    }

    void ambiguousDataVariableThrows() {
        const auto path =
            writeMatFile({makeNumericArray("noisy", makeFaceRows().reverse()), makeNumericArray("X", makeFaceRows()),
                          makeNumericArray("eyes", makeFaceRows().leftCols(4))});
        Strings choices;
        try {
            loadDataset(path);
        } catch (const AmbiguousVariableError& error) {
            choices = error.getChoices();
        }
        QCOMPARE(choices, (Strings{"noisy", "X"}));
        VERIFY_CONTAINS(getLoadError(path), "noisy, X");
        QVERIFY(hasExpectedFaces(loadDataset(path, {.dataVariable = "X"})));
        VERIFY_CONTAINS(getLoadError(path, {.dataVariable = "fea"}), "'X' (6x720)");
    }

    void transposesRowMajorFaces() {
        const auto path = writeMatFile({makeNumericArray("X", makeFaceRows(true))});
        QVERIFY(hasExpectedFaces(loadDataset(path)));
        QVERIFY(hasExpectedFaces(loadDataset(path, {.imageSize = size})));
    }

    void appliesExplicitSizeAndOrientation() {
        const auto path = writeMatFile({makeNumericArray("X", makeFaceRows())});
        QCOMPARE(std::ranges::count(loadDataset(path).imageSizes, ImageSize{20, 36}), 1);
        QCOMPARE(loadDataset(path, {.imageSize = ImageSize{20, 36}}).dataset.workingSize, (ImageSize{20, 36}));
        VERIFY_CONTAINS(getLoadError(path, {.imageSize = ImageSize{32, 32}}), "Try 24x30");
        VERIFY_CONTAINS(getLoadError(path, {.orientation = 8}), "0 to 7");
        for (int quarters = 0; quarters < 4; ++quarters) {
            const Dataset dataset = loadDataset(path, {.orientation = quarters}).dataset;
            QCOMPARE(toGrayQImage(dataset.samples[0].image->toByteImage()),
                     toGrayQImage(makeFacePixels(0)).transformed(QTransform().rotate(90 * quarters)));
        }
    }

    void scalesValues() {
        const auto loadFirstImage = [&](const Numbers& data) {
            return loadDataset(writeMatFile({makeNumericArray("X", data)})).dataset.samples[0].image->toFloatImage();
        };
        const Image face = makeFacePixels(0).cast<float>();
        const auto peak = static_cast<float>(makeFaceRows().maxCoeff());
        QVERIFY(loadFirstImage(makeFaceRows() / 4000).isApprox(face / peak));
        QVERIFY(loadFirstImage(makeFaceRows() * 200).isApprox(face / peak));
        QVERIFY(loadFirstImage(makeFaceRows() * 0).isZero());
        const Dataset centered =
            loadDataset(writeMatFile({makeNumericArray("fea", makeFaceRows().array() - 128)})).dataset;
        QVERIFY(centered.samples[0].image->hasNegatives());
        QCOMPARE(centered.valuesOrigin, "variable 'fea'");
    }

    void rejectsInvalidFiles() {
        Numbers data = makeFaceRows();
        data(2, 40) = std::numeric_limits<double>::infinity();
        VERIFY_CONTAINS(getLoadError(writeMatFile({makeNumericArray("fea", data)})),
                        "'fea' has an infinite value in row 3, column 41");
        data(2, 40) = std::nan("");
        VERIFY_CONTAINS(
            getLoadError(writeMatFile({makeNumericArray("X", makeFaceRows()), makeNumericArray("Y", data.col(40))})),
            "Label 3 of variable 'Y'");
        VERIFY_CONTAINS(getLoadError(writeMatFile({makeNumericArray("gnd", makeLabels())})), "no matrix of images");
        VERIFY_CONTAINS(getLoadError(directory_.writeFile("text.mat", "1 2 3\n")), "not a MATLAB file");
        for (const mat_ft version : {MAT_FT_MAT5, MAT_FT_MAT73}) {
            const auto path =
                writeMatFile({makeNumericArray("X", makeFaceRows()), makeNumericArray("Y", makeLabels())}, version);
            resize_file(path, file_size(path) - 20);
            VERIFY_CONTAINS(getLoadError(path), "cut off");
        }
    }

    void rejectsBitFlip() {
        QFile file(writeMatFile({makeNumericArray("X", makeFaceRows()), makeNumericArray("Y", makeLabels())}));
        QVERIFY(file.open(QIODevice::ReadOnly));
        const QByteArray whole = file.readAll();
        for (qsizetype at = 128; at < whole.size(); at += 61) {
            QByteArray flipped = whole;
            flipped[at] = static_cast<char>(flipped.at(at) ^ 2);
            const auto path = directory_.writeFile("flipped.mat", flipped);
            QVERIFY(getLoadError(path).contains("damaged") || hasExpectedFaces(loadDataset(path)));
        }
    }

    void reportsOpaqueLabelVariable() {
        // A string array: an opaque element, with its name, "MCOS" and its class.
        QFile file(writeMatFile({makeNumericArray("X", makeFaceRows())}));
        QVERIFY(file.open(QIODevice::Append));
        file.write(QByteArray::fromHex("0e000000 38000000 06000000 08000000 11000000 00000000 01000000 06000000"
                                       "6c6162656c730000 01000400 4d434f53 01000000 06000000 737472696e670000"));
        file.close();
        VERIFY_CONTAINS(getLoadError(directory_.getPath("faces.mat")), "cellstr");
        QVERIFY(hasExpectedFaces(loadDataset(directory_.getPath("faces.mat"), {.labelVariable = ""})));
    }

    void invalidPixelReportsLineNumber() {
        QByteArrayList rows;
        for (const Numbers all = makeFaceRows(); const auto& face : all.rowwise())
            rows << QByteArray::fromStdString(joinNumbers(face, ","));
        QVERIFY(hasExpectedFaces(loadDataset(directory_.writeFile("a.csv", rows.join('\n')), {.imageSize = size})));
        rows[2] += ",7";
        VERIFY_CONTAINS(getLoadError(directory_.writeFile("a.csv", rows.join('\n'))), "Line 3");
        rows[1].prepend('x');
        VERIFY_CONTAINS(getLoadError(directory_.writeFile("a.csv", rows.join('\n'))), "Line 2");
    }

    void rejectsOversizedMatrixBeforeReading() {
        mat_uint32_t row = 0;
        double one = 1;
        std::vector<mat_uint32_t> starts(20001, 1);
        starts[0] = 0;
        mat_sparse_t sparse{1, &row, 1, starts.data(), 20001, 1, &one};
        std::array<std::size_t, 2> shape{20000, 20000};
        const auto path = writeMatFile({Mat_VarCreate("X", MAT_C_SPARSE, MAT_T_DOUBLE, 2, shape.data(), &sparse, 0)});
        VERIFY_CONTAINS(getLoadError(path), "more than 250 million values");
    }
};

FACEFACTOR_TEST(matrix_reader, MatrixReaderTest);

} // namespace facefactor::test

#include "matrix_reader_test.moc"
