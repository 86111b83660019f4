#include "core/report/inspection/basis_scores.h"
#include "core/report/inspection/reconstruction.h"
#include "core/report/inspection/run_faces.h"
#include "tests/support/synthetic_model.h"
#include "tests/support/test.h"

namespace facefactor {

class ExplainTest : public QObject {
    Q_OBJECT

    /// Four bases of four pixels, and two images each of two people.
    static test::SyntheticModel describeSmallModel() {
        return {.steps = {"dwt:haar:1"},
                .workingSize = {4, 4},
                .people = {"ann", "bob"},
                .images = {{"a1", 0}, {"a2", 0}, {"b1", 1}, {"b2", 1}},
                .fit = {.bases = {Matrix{{1, 3, 1, 0}, {1, 0, -1, 0}, {1, 0, 0, 0}, {1, 0, 0, 0}}},
                        .codes = Matrix{{1, 1, 2, 2}, {0, 1, 0, 1}, {0, 2, -2, -4}, {0, 0, 0, 0}}}};
    }

    static Model makeSmallModel() { return describeSmallModel().build(); }

private slots:
    void scoresMatchTheirDefinitions() {
        const BasisScores scores = scoreBases(makeSmallModel());
        QVERIFY(scores.energy.isApprox(Eigen::Vector4f(4 * 10, 9 * 2, 2 * 24, 0) / 106));
        QVERIFY(scores.sparseness.isApprox(Eigen::Vector4f(0, 1, 2 - std::sqrt(2.0F), 0)));
        QVERIFY(scores.separation.isApprox(Eigen::Vector4f(1, 0, 16.0F / 20, 0)));
        QCOMPARE(argsortDescending(scores.sparseness), (Indices{1, 2, 0, 3}));
    }

    void omitsScoresWithoutLabelsOrCodes() {
        auto model = describeSmallModel();
        model.images[2].person = model.images[3].person = unlabeled;
        model.people.pop_back();
        QCOMPARE(scoreBases(model.build()).separation.size(), 0);
        QCOMPARE(scoreBases(model.build()).energy.size(), 4);
        model.fit.codes = {};
        QCOMPARE(scoreBases(model.build()).energy.size(), 0);
        QCOMPARE(scoreBases(model.build()).sparseness.size(), 4);
        QVERIFY(findTopActivatingImages(model.build(), 0, 3).empty());
    }

    void ranksImagesByAbsoluteActivation() {
        QCOMPARE(findTopActivatingImages(makeSmallModel(), 2, 10), (Indices{3, 1, 2}));
        QCOMPARE(findTopActivatingImages(makeSmallModel(), 2, 1), Indices{3});
        QVERIFY(findTopActivatingImages(makeSmallModel(), 3, 10).empty());
        auto model = describeSmallModel();
        model.fit.codes.row(3) << 1e-4F, 1, 1e-4F, 1e-4F;
        QCOMPARE(findTopActivatingImages(model.build(), 3, 10), Indices{1});
    }

    void recoversSignedCoefficientsForAnyBasisNorm() {
        Random random(1);
        const Eigen::Vector3f lengths(1000, 1, 0.001F);
        const BasisImages bases{random.drawNormalMatrix(60, 3) * lengths.asDiagonal(), true, "",
                                random.drawUniformMatrix(60, 1)};
        const Vector expected = Eigen::Vector3f(1, -5, 3).cwiseQuotient(lengths);
        const Vector face = bases.offset + bases.images * expected;
        const BasisEncoding parts = encodeFace(bases, face);
        QVERIFY(parts.coefficients.cwiseQuotient(expected).isOnes(1e-3F));
        QCOMPARE(parts.order, (Indices{1, 2, 0}));
        QVERIFY(reconstructFace(bases, parts.coefficients, parts.order).isApprox(face, 1e-4F));
        QVERIFY(reconstructFace(bases, parts.coefficients, {}) == bases.offset);
    }

    void meetsTheOptimalityConditionsOfNonNegativeLeastSquares() {
        Random random(2);
        const BasisImages bases{random.drawUniformMatrix(40, 12)};
        const Vector face = random.drawUniformMatrix(40, 1);
        const Vector coefficients = encodeFace(bases, face).coefficients;
        const Vector gradient = bases.images.transpose() * (bases.images * coefficients - face);
        QCOMPARE(coefficients.minCoeff(), 0.0F);
        QVERIFY(gradient.minCoeff() > -1e-3F);
        QVERIFY(gradient.cwiseProduct(coefficients).isZero(1e-3F));
    }

    void handlesZeroAndDuplicateBases() {
        const Vector face = Eigen::Vector3f(4, 0, 3);
        for (const bool isSigned : {false, true}) {
            const BasisImages bases{Matrix{{1, 0, 1}, {0, 0, 0}, {0, 0, 0}}, isSigned};
            const BasisEncoding parts = encodeFace(bases, face);
            QCOMPARE(parts.coefficients(1), 0.0F);
            QVERIFY(std::abs(computeReconstructionError(face, reconstructFace(bases, parts.coefficients, parts.order)) -
                             0.6) < 1e-4);
        }
        QCOMPARE(computeReconstructionError(Vector::Zero(3), Vector::Zero(3)), 0.0);
        VERIFY_CONTAINS(test::captureError([&] { return encodeFace({Matrix::Ones(2, 2)}, face); }).what(), "size");
    }

    void listsTestFacesFirstWithThumbnailFallback() {
        auto model = describeSmallModel();
        model.images[2].thumbnail = ByteImage::Constant(4, 4, 51);
        Run run;
        run.model = std::make_shared<Model>(model.build());
        const auto thumbnails = listRunFaces(run);
        QCOMPARE(thumbnails.size(), 1U);
        QCOMPARE(thumbnails[0].person, "bob");
        QVERIFY(preprocessRunFace(model.build(), thumbnails[0]).isApprox(Vector::Constant(4, 0.4F)));

        const auto gray = std::make_shared<StoredImage>(Image(Image::Constant(9, 9, 0.3F)));
        run.dataset = std::make_shared<Dataset>(Dataset{"", {4, 4}, {{"seen", gray, 0}, {"new", gray, 0}}, {"ann"}});
        run.splits = {{.split = {.train = {0}, .test = {1}}}};
        const auto faces = listRunFaces(run);
        QCOMPARE(faces.size(), 2U);
        QVERIFY(faces[0].name == "new" && faces[0].role == FaceRole::Test && faces[1].role == FaceRole::Training);
        QVERIFY(preprocessRunFace(model.build(), faces[0]).isApprox(Vector::Constant(4, 0.6F)));
    }
};

FACEFACTOR_TEST(explain, ExplainTest);

} // namespace facefactor

#include "explain_test.moc"
