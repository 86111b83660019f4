#include "core/data/corruption.h"
#include "core/linalg/missing_values.h"
#include "tests/support/test.h"

namespace facefactor {

class NoiseTest : public QObject {
    Q_OBJECT

    static Eigen::ArrayXXf makeNoisyImage(const char* noise, float gray, std::uint64_t seed = 1) {
        return applyCorruption(Image::Constant(300, 200, gray), parseCorruption(noise), Random(seed));
    }

    static bool isNear(double actual, double expected, double relativeTolerance) {
        return std::abs(actual - expected) <= relativeTolerance * expected;
    }

private slots:
    void gaussianLevelIsTheVariance() {
        const Eigen::ArrayXXf added = makeNoisyImage("gaussian:0.01", 0.5F) - 0.5F;
        QVERIFY(std::abs(added.mean()) < 0.002F);
        QVERIFY(isNear(added.square().mean(), 0.01, 0.03));
        QVERIFY(isNear((added.abs() < 0.1F).cast<double>().mean(), std::erf(std::sqrt(0.5)), 0.02));
    }

    void clipsToUnitRange() {
        const Eigen::ArrayXXf noisy = makeNoisyImage("gaussian:0.25", 0.5F);
        const double beyondOneDeviation = std::erfc(std::sqrt(0.5)) / 2;
        QVERIFY(isNear((noisy == 0).cast<double>().mean(), beyondOneDeviation, 0.04));
        QVERIFY(isNear((noisy == 1).cast<double>().mean(), beyondOneDeviation, 0.04));
    }

    void speckleIsAUniformFactor() {
        for (const float gray : {0.1F, 0.5F}) {
            const Eigen::ArrayXXf factor = makeNoisyImage("speckle:0.12", gray) / gray - 1;
            QVERIFY(std::abs(factor.mean()) < 0.006F);
            QVERIFY(isNear(factor.square().mean(), 0.12, 0.02));
            QVERIFY(isNear(factor.abs().maxCoeff(), 0.6, 0.001));
        }
    }

    void saltAndPepperSplitDensityEqually() {
        const Eigen::ArrayXXf noisy = makeNoisyImage("salt-pepper:0.2", 0.4F);
        QVERIFY(isNear((noisy == 0).cast<double>().mean(), 0.1, 0.05));
        QVERIFY(isNear((noisy == 1).cast<double>().mean(), 0.1, 0.05));
        QVERIFY((noisy == 0 || noisy == 1 || noisy == 0.4F).all());
        QVERIFY((makeNoisyImage("salt-pepper:1", 0.4F) != 0.4F).all());
    }

    void occlusionIsOneSquareAtRandomPosition() {
        Image occlusionCounts = Image::Zero(7, 5);
        for (std::uint64_t seed = 0; seed < 200; ++seed) {
            const Image occluded = 1 - applyCorruption(Image::Ones(7, 5), {"occlusion", 3}, Random(seed)).array();
            Index top = 0;
            Index left = 0;
            occluded.maxCoeff(&top, &left);
            QCOMPARE(occluded.sum(), 9.0F);
            QVERIFY(top <= 4 && left <= 2 && occluded.block(top, left, 3, 3).isOnes());
            occlusionCounts += occluded;
        }
        QVERIFY(occlusionCounts.minCoeff() > 0);
        QVERIFY(makeNoisyImage("occlusion:1000", 0.5F).isZero());
    }

    void textureMatchesOcclusionPosition() {
        const Eigen::ArrayXXf textured = makeNoisyImage("texture:50", 0.25F);
        const auto isOccluded = (makeNoisyImage("occlusion:50", 0.25F) == 0).eval();
        QVERIFY(((textured != 0.25F) == isOccluded).all());
        const float mean = isOccluded.select(textured, 0).sum() / 2500;
        QVERIFY(isNear(std::sqrt(isOccluded.select((textured - mean).square(), 0).sum() / 2500), 0.2, 0.1));
    }

    void sunglassesOccludeEyesAndMaskOccludesChin() {
        for (const int eyes : {30, 48}) {
            Image face = Image::Constant(100, 100, 0.8F);
            for (const int left : {22, 62})
                face.block(eyes - 3, left, 6, 16).setConstant(0.4F);
            const Image dark = applyCorruption(face, {"sunglasses", 0.2}, Random(1));
            QVERIFY((face.array() > 0.5F || dark.array() < 0.2F).all());
            QVERIFY(dark.topRows(eyes - 15) == face.topRows(eyes - 15));
            QVERIFY(dark.bottomRows(85 - eyes) == face.bottomRows(85 - eyes));
        }
        const auto isMasked = (makeNoisyImage("mask:0.4", 1) < 1).eval();
        QVERIFY(!isMasked.topRows(180).any() && isMasked.col(100).tail(115).all());
    }

    void isSeededAndIsIdentityAtLevelZero() {
        const Image image = Random(5).drawUniformMatrix(40, 30);
        for (const CorruptionType& kind : getCorruptionTypes()) {
            const CorruptionSpec noise = parseCorruption(kind.id + ":" + kind.level.defaultValue);
            const auto corrupt = [&](int seed) { return fillWithMean(applyCorruption(image, noise, Random(seed))); };
            QVERIFY(corrupt(1) == corrupt(1));
            QVERIFY(corrupt(1) != corrupt(2));
            QVERIFY(applyCorruption(image, {kind.id, 0}, Random(1)) == image);
            QVERIFY(kind.removesPixels || applyCorruption(Image::Ones(1, 1), noise, Random(1)).allFinite());
        }
    }

    void parseNoiseNormalizesInput() {
        QCOMPARE(toText(parseCorruption(" Gaussian : .20 ")), "gaussian:0.2");
        QCOMPARE(toText(parseCorruption("occlusion:10")), "occlusion:10");
    }

    void parseNoiseRejectsInvalidInput() {
        for (const auto& [noise, cause] : {std::pair("poisson:1", "gaussian, speckle, salt-pepper, occlusion"),
                                           {"gaussian", "needs one level"},
                                           {"gaussian:-1", "from 0 to 10"},
                                           {"gaussian:0,2", "decimal point"},
                                           {"salt-pepper:20", "from 0 to 1"},
                                           {"occlusion:0.5", "whole number"}}) {
            const Error error = test::captureError([text = noise] { return parseCorruption(text); });
            QCOMPARE(error.getField(), field::noise);
            VERIFY_CONTAINS(error.what(), cause);
        }
    }
};

FACEFACTOR_TEST(noise, NoiseTest);

} // namespace facefactor

#include "noise_test.moc"
