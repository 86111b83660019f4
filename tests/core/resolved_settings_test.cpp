#include "core/data/demo_faces.h"
#include "core/estimators/decomposition/common/resolved_settings.h"
#include "core/experiment/clustering/clusterer.h"
#include "core/experiment/planning/method_catalog.h"
#include "core/experiment/run.h"
#include "tests/core/small_problem.h"
#include "tests/support/test.h"

namespace facefactor::test {

class ResolvedSettingsTest : public QObject {
    Q_OBJECT

    std::shared_ptr<const Dataset> faces_ = std::make_shared<const Dataset>(generateDemoFaces({4, 4, {16, 20}}));

    [[nodiscard]] Model trainOnFaces(const PipelineConfig& config) const {
        PreprocessingCache cache(faces_);
        return planAndTrainModel(cache, listIncludedSamples(*faces_), config, Monitor::silent());
    }

private slots:
    void everyAutoValueIsResolvedAndReproducesTheFit_data() {
        QTest::addColumn<QString>("method");
        QTest::addColumn<bool>("usesPaperPreset");
        for (const Method& method : getDecompositionMethods()) {
            QTest::newRow(method.id.c_str()) << QString::fromStdString(method.id) << false;
            if (method.id == "regnmf")
                QTest::newRow("regnmf, paper") << "regnmf" << true;
        }
    }

    void everyAutoValueIsResolvedAndReproducesTheFit() {
        QFETCH(QString, method);
        QFETCH(bool, usesPaperPreset);
        PipelineConfig config{.method = method.toStdString(),
                              .preset = usesPaperPreset ? preset::paper : preset::shared};
        // An explicit lambda changes what init=auto does, as explicit iterations change gkbnnmf's auxiliary stages.
        if (method == "gnmf" || method == "rmnmf")
            config.settings["init"] = "random";
        const Model model = trainOnFaces(config);
        const PipelineSpec& spec = model.pipeline.getSpec();
        const Settings& resolved = model.pipeline.getFitResult().resolvedSettings;
        const Settings& requested = spec.parameters.getSettings();
        for (const ParameterSpec& parameter : spec.method->parameters + spec.classifier->parameters) {
            const auto selector = requested.find(parameter.visibleIfKey);
            const bool isActive = selector == requested.end() || selector->second.contains(parameter.visibleIfValue);
            QVERIFY2(resolved.contains(parameter.key) == (isActive && requested.at(parameter.key) == autoValue),
                     parameter.key.c_str());
        }

        for (const auto& [key, value] : resolved) {
            if (key != "init" && (method != "gkbnnmf" || key != "iterations"))
                config.settings[key] = value;
        }
        const Model repeated = trainOnFaces(config);
        QCOMPARE_LT(computeRelativeError(toDouble(repeated.gallery.getState().features.features),
                                         toDouble(model.gallery.getState().features.features)),
                    1e-4);
    }

    void kernelWidthMatchesItsDefinition() {
        const Model model = trainOnFaces({"kpca"});
        const FitResult& fit = model.pipeline.getFitResult();
        const DoubleMatrix x = toDouble(fit.transformer.supportVectors);
        double sum = 0;
        for (Index j = 0; j < x.cols(); ++j)
            sum += (x.colwise() - x.col(j)).squaredNorm();
        const double expected = 4 * sum / static_cast<double>(x.cols() * (x.cols() - 1));
        QCOMPARE_LT(std::abs(parseNumber(fit.resolvedSettings.at("kernel.t")).value() / expected - 1), 1e-4);
    }

    void clusteringResolvesPlannedValues() {
        Clusterer clusterer(*faces_);
        const Settings fitted = clusterer.cluster({{"gnmf"}, 3}, Monitor::silent()).resolvedSettings;
        QCOMPARE(fitted.at("rank"), "3");
        QCOMPARE(fitted.at("tolerance"), "0.001");
        QCOMPARE(fitted.at("init"), "spectral");
        QVERIFY(!fitted.contains("classifier.ridge"));
        const ClusteringResult estimated = clusterer.cluster({}, Monitor::silent());
        QCOMPARE(estimated.resolvedSettings.at("clusters"),
                 std::to_string(listClusterMembers(estimated.labels).size()));
    }

    void descriptionGivesRangesOverRepeats() {
        QCOMPARE(describeResolvedSettings({{{"graph", "knn"}, {"rank", "40"}, {"t", "100000.4"}, {"w", "0.123456"}},
                                           {{"graph", "self-representation"}, {"rank", "40"}, {"w", "9"}}}),
                 "graph=knn or self-representation, rank=40, t=100000, w=0.1235 to 9");
    }
};

FACEFACTOR_TEST(resolved_settings, ResolvedSettingsTest);

} // namespace facefactor::test

#include "resolved_settings_test.moc"
