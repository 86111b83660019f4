#include "core/data/image_operations.h"
#include "core/pipeline/preprocessing/augmentation.h"
#include "core/pipeline/preprocessing/preprocessor.h"
#include "tests/support/test.h"

#include <numbers>

namespace facefactor {

class PreprocessTest : public QObject {
    Q_OBJECT

    static Image preprocessImage(const std::string& steps, const Image& image) {
        const Preprocessor preprocessor(parseSteps(splitText(steps, ',')), getImageSize(image));
        return preprocessor.transform(preprocessor.extractFaceImage(image));
    }

    static bool isNear(const Image& actual, const Image& expected, float tolerance = 2e-5F) {
        return getImageSize(actual) == getImageSize(expected) && ((actual - expected).array().abs() <= tolerance).all();
    }

    static Image makeTexture(Index height, Index width) { return Random(1).drawUniformMatrix(height, width); }

    /// Brightens by `slope` for each pixel in the direction of `degrees`, where 0 is right and 90 is down.
    static Image makeRamp(int side, float degrees, float slope) {
        const float angle = degrees * std::numbers::pi_v<float> / 180;
        return Image::NullaryExpr(side, side, [=](Index y, Index x) {
            return 0.5F + slope * (std::cos(angle) * (x - side / 2.0F) + std::sin(angle) * (y - side / 2.0F));
        });
    }

private slots:
    void waveletMatchesPyWavelets() {
        const auto makeInput = [](Index height, Index width) -> Image {
            return Image::NullaryExpr(height, width, [](Index y, Index x) {
                return std::pow(static_cast<float>((7 * y * y + 3 * x + 5 * x * y) % 11) / 10, 4.0F);
            });
        };
        // pywt.wavedec2(input, wavelet, "symmetric", levels)[0] of PyWavelets 1.8.0.
        const Image oneLevel{{0.09627F, -0.0335F, 1.03276F},
                             {0.22786F, 0.13692F, 0.9867F},
                             {0.50775F, 0.46185F, 0.39097F},
                             {0.0689F, -0.03241F, 0.11073F}};
        const Image twoLevels{{0.19831F, 0.36638F, 0.45786F},
                              {0.20518F, 0.40225F, 0.51296F},
                              {1.7191F, 1.41082F, 1.50801F},
                              {1.15281F, 1.07681F, 0.21082F}};
        const Image haar{{0.1369F, 0.1297F}, {0.4872F, 1.0F}, {0.0097F, 0.0512F}};
        const Image shorterThanFilter{{0.00405F, 0.01215F}, {0.00405F, 0.01215F}};
        QVERIFY(isNear(preprocessImage("dwt:db2:1", makeInput(5, 4)), oneLevel.cwiseMax(0.0F)));
        QVERIFY(isNear(preprocessImage("dwt:db2:2", makeInput(9, 6)), twoLevels));
        QVERIFY(isNear(preprocessImage("dwt:haar:1", makeInput(5, 3)), haar));
        QVERIFY(isNear(preprocessImage("dwt:db2:1", makeInput(1, 2)), shorterThanFilter));
        QCOMPARE(toText(Preprocessor(parseSteps({"dwt:db2:2"}), {92, 112}).getOutputSize()), "25x30");
    }

    void resizeAveragesAreaAndShrinkKeepsAspectRatio() {
        const Image image = makeTexture(6, 4);
        const Image halved =
            Image::NullaryExpr(3, 2, [&](Index y, Index x) { return image.block(2 * y, 2 * x, 2, 2).mean(); });
        QVERIFY(isNear(preprocessImage("resize:2x3", image), halved));
        QVERIFY(isNear(preprocessImage("shrink:6", image), halved));
        QVERIFY(preprocessImage("shrink", image) == image);
        QCOMPARE(toText(Preprocessor(parseSteps({"shrink"}), {92, 112}).getOutputSize()), "36x44");
    }

    void normalizationIsScaleInvariant() {
        const Image twoTones{{0.2F, 0.6F}, {0.6F, 0.2F}};
        for (const float scale : {1.0F, 1e-4F, 255.0F}) {
            QVERIFY(isNear(preprocessImage("normalize", scale * twoTones), Image{{0.32F, 0.68F}, {0.68F, 0.32F}}));
            QVERIFY(isNear(preprocessImage("standardize", scale * twoTones), Image{{-0.5F, 0.5F}, {0.5F, -0.5F}}));
        }
        Image spot = Image::Zero(10, 10);
        spot(0) = 1;
        QCOMPARE(preprocessImage("normalize", spot)(0), 1.0F);
    }

    void equalizesToMidRanks() {
        QVERIFY(isNear(preprocessImage("equalize", Image{{0.1F, 0.9F, 0.1F, 0.12F}}),
                       Image{{0.25F, 0.875F, 0.25F, 0.625F}}));
    }

    void leavesFlatImagesFlat() {
        for (const float gray : {0.0F, 0.3F, 1.0F}) {
            const Image flat = resizeImage(Image::Constant(50, 41, gray), {17, 23});
            for (const char* step : {"normalize", "equalize", "tan-triggs"})
                QVERIFY2(isNear(preprocessImage(step, flat), Image::Constant(23, 17, 0.5F)), step);
            QVERIFY(preprocessImage("standardize", flat).isZero());
            QVERIFY(preprocessImage("gradients:local", flat).maxCoeff() < 0.05F);
            QCOMPARE(preprocessImage("lbp:1", flat).maxCoeff(), 1.0F);
        }
    }

    void tanTriggsFollowsItsFormulas() {
        const Image image = makeTexture(24, 20);
        const Image corrected = image.array().pow(0.2F);
        Eigen::ArrayXXd band = (blurImage(corrected, 1) - blurImage(corrected, 2)).cast<double>();
        band /= std::pow(band.abs().pow(0.1).mean(), 10);
        band /= std::pow(band.abs().min(10).pow(0.1).mean(), 10);
        const Image expected = (0.5 + 0.5 * (band / 10).tanh()).cast<float>();
        QVERIFY(isNear(preprocessImage("tan-triggs", image), expected, 1e-3F));
        QVERIFY(isNear(preprocessImage("tan-triggs", 0.05F * image), expected, 1e-3F));
    }

    void lbpMatchesReference() {
        const auto isUniform = [](int pattern) {
            int changes = 0;
            for (int bit = 0; bit < 8; ++bit)
                changes += (pattern >> bit & 1) ^ (pattern >> (bit + 1) % 8 & 1);
            return changes <= 2;
        };
        const Image image = makeTexture(12, 8);
        Image counts = Image::Zero(6 * 3, 10 * 2);
        for (int y = 0; y < 12; ++y) {
            for (int x = 0; x < 8; ++x) {
                int pattern = 0;
                for (const auto& [dx, dy] :
                     {std::pair(-2, -2), {0, -2}, {2, -2}, {2, 0}, {2, 2}, {0, 2}, {-2, 2}, {-2, 0}})
                    pattern = 2 * pattern + (image(std::clamp(y + dy, 0, 11), std::clamp(x + dx, 0, 7)) >= image(y, x));
                int bin = 0;
                for (int lower = 0; lower < (isUniform(pattern) ? pattern : 256); ++lower)
                    bin += isUniform(lower);
                ++counts(bin / 10 * 3 + y / 4, bin % 10 * 2 + x / 4);
            }
        }
        QVERIFY(isNear(preprocessImage("lbp:3:2", image), (counts / 16).cwiseSqrt()));
    }

    void rampGradientFillsAdjacentOrientationBins() {
        constexpr float slope = 0.01F;
        const auto getCenterCells = [](const Image& mosaic) -> Image {
            return mosaic(Eigen::seqN(4, 2, 8), Eigen::seqN(4, 4, 8));
        };
        for (int direction = 0; direction < 8; ++direction) {
            // A quarter of the way to the next direction.
            const Image image = makeRamp(32, 45 * (direction + 0.25F), slope);
            Image fractions = Image::Zero(2, 4);
            fractions(direction / 4, direction % 4) = 0.75F;
            fractions((direction + 1) % 8 / 4, (direction + 1) % 4) = 0.25F;
            QVERIFY(isNear(getCenterCells(preprocessImage("gradients:plain:8", image)),
                           (2 * slope * fractions).cwiseSqrt(), 1e-3F));
            QVERIFY(isNear(getCenterCells(preprocessImage("gradients:local:8", image)), fractions.cwiseSqrt(), 1e-2F));
        }
    }

    void joinedStacksItsPartsAtEqualVariation() {
        const Image image = makeTexture(24, 24);
        const Image joined = preprocessImage("joined:4:6:2:12", image);
        Index top = 0;
        for (const char* steps : {"gradients:plain:4", "gradients:local:6", "lbp:2:2", "resize:12x12,equalize"}) {
            const Image part = preprocessImage(steps, image);
            const float variation = (part.array() - part.mean()).matrix().norm();
            QVERIFY2(isNear(joined.block(top, 0, part.rows(), part.cols()), part / variation), steps);
            top += part.rows();
        }
        QCOMPARE(joined.rows(), top);
    }

    void blurSpreadsImpulseAndMedianRemovesIt() {
        Image impulse = Image::Zero(15, 15);
        impulse(7, 7) = 1;
        const Image spread = preprocessImage("blur:2", impulse);
        QVERIFY(std::abs(spread.sum() - 1) < 1e-5F && std::abs(spread(7, 9) / spread(7, 7) - std::exp(-0.5F)) < 1e-4F);
        Image edge = Image::Zero(15, 15);
        edge.leftCols(4).setOnes();
        QVERIFY(isNear(preprocessImage("median:1", edge + impulse), edge) &&
                isNear(preprocessImage("median:2", edge + impulse), edge));
    }

    void everyStepMeetsContractOnAnyImage() {
        for (const StepKind& kind : getStepKinds()) {
            // The network step needs its weight files, and has its own tests.
            if (kind.id == "network")
                continue;
            for (const ImageSize size : {ImageSize{1, 1}, {1, 7}, {7, 1}, {2, 3}, {300, 2}, {33, 47}}) {
                const Preprocessor preprocessor(parseSteps({kind.id}), size);
                const Image noisy = makeTexture(size.height, size.width);
                for (const Image& image : {noisy, Image(0 * noisy), Image(noisy.array().round())}) {
                    const Image result = preprocessor.transform(preprocessor.extractFaceImage(image));
                    const std::string context = kind.id + " at " + toText(size);
                    QVERIFY2(getImageSize(result) == preprocessor.getOutputSize() && result.allFinite(),
                             context.c_str());
                    QVERIFY2(kind.outputsNegatives || result.minCoeff() >= 0, context.c_str());
                }
                QVERIFY2(preprocessImage(kind.id, noisy.array() - 0.7F).allFinite(), kind.id.c_str());
            }
        }
    }

    void resizesToWorkingSizeAndRunsStepsInOrder() {
        const Preprocessor none(parseSteps({" None "}), {4, 6});
        QVERIFY(none.getSteps().empty());
        QCOMPARE(toText(getImageSize(none.transform(none.extractFaceImage(makeTexture(30, 30))))), "4x6");
        QCOMPARE(toText(Preprocessor(parseSteps({"resize:8x12", "dwt:haar:1"}), {50, 50}).getOutputSize()), "4x6");
        QCOMPARE(toText(Preprocessor(parseSteps({"dwt:haar:1", "resize:8x12"}), {50, 50}).getOutputSize()), "8x12");
    }

    void parseStepNormalizesInput() {
        QCOMPARE(toText(parseStep(" DWT : Haar ")), "dwt:haar:1");
        QCOMPARE(toText(parseStep("resize:46 X 56")), "resize:46x56");
        for (const StepKind& kind : getStepKinds())
            QCOMPARE(toText(parseStep(toText(parseStep(kind.id)))), toText(parseStep(kind.id)));
    }

    void rejectsInvalidSteps() {
        for (const auto& [step, cause] : {std::pair("sharpen", "Choose from: "),
                                          {"joined:0:0:0:0", "at least one part"},
                                          {"", "no preprocessing step ''"},
                                          {"dwt:2", "one of db2, haar"},
                                          {"dwt:db2:0", "from 1 to 6"},
                                          {"normalize:1", "too many values"},
                                          {"resize:46", "WIDTHxHEIGHT"},
                                          {"resize:9000x9000", "at most 262144 pixels"},
                                          {"tan-triggs:0.2:2:2", "smaller than"}}) {
            const Error error = test::captureError([text = step] { return Preprocessor(parseSteps({text}), {8, 8}); });
            QCOMPARE(error.getField(), field::preprocess);
            VERIFY_CONTAINS(error.what(), cause);
        }
    }

    void augmentsWithMirrorsAndShifts() {
        Image dot = Image::Zero(112, 92);
        dot(50, 20) = 1;
        const Augmentation augmentation({"shift", " Mirror"});
        QVERIFY(augmentation.makeVersion(dot, 0, Random(1)) == dot);
        std::vector<std::pair<Index, Index>> positions(augmentation.getVersionCount());
        for (int i = 0; i < augmentation.getVersionCount(); ++i)
            augmentation.makeVersion(dot, i, Random(1)).maxCoeff(&positions[i].second, &positions[i].first);
        std::ranges::sort(positions);
        const std::vector<std::pair<Index, Index>> expected{{17, 50}, {20, 47}, {20, 50}, {20, 53}, {23, 50},
                                                            {68, 50}, {71, 47}, {71, 50}, {71, 53}, {74, 50}};
        QCOMPARE(positions, expected);
    }

    void addsANoisyCopyOfEveryVersion() {
        const Image image = makeTexture(20, 20);
        const Augmentation augmentation({"mirror", "occlusion:3", "gaussian:0.1"});
        QCOMPARE(augmentation.getVersionCount(), 6);
        const auto makeVersion = [&](int index) { return augmentation.makeVersion(image, index, Random(1)); };
        QCOMPARE((makeVersion(2).array() != makeVersion(0).array()).count(), 9);
        QCOMPARE((makeVersion(3).array() != makeVersion(1).array()).count(), 9);
        QVERIFY((makeVersion(4).array() != makeVersion(0).array()).all());
        QVERIFY(makeVersion(4) == makeVersion(4));
        QVERIFY(makeVersion(4) != augmentation.makeVersion(image, 4, Random(2)));
        QCOMPARE(Augmentation({"none"}).getVersionCount(), 1);
    }

    void rejectsInvalidAugmentations() {
        for (const auto& [name, cause] :
             {std::pair("flip", "mirror, shift, gaussian:LEVEL"), {"gaussian", "one level"}}) {
            const Error error = test::captureError([text = name] { return Augmentation({text}); });
            QCOMPARE(error.getField(), field::augment);
            VERIFY_CONTAINS(error.what(), cause);
        }
    }
};

FACEFACTOR_TEST(preprocess, PreprocessTest);

} // namespace facefactor

#include "preprocess_test.moc"
