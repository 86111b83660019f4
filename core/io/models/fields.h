#pragma once

#include "core/experiment/planning/pipeline_parser.h"
#include "core/io/models/model_restore.h"
#include "core/io/storage/manifest.h"

/// The entries of a model file.
namespace facefactor::stored {

void fields(Is<ImageSize> auto& size, auto&& visit) {
    visit("width", size.width);
    visit("height", size.height);
}

void fields(Is<PipelineConfig> auto& pipeline, auto&& visit) {
    visit("method", pipeline.method);
    visit("settings", pipeline.settings);
    visit("preprocess", pipeline.preprocess);
    visit("augment", pipeline.augment);
    visit("classifier", pipeline.classifier);
    visit("seed", pipeline.seed);
    visit("preset", pipeline.preset);
    if constexpr (std::is_const_v<std::remove_reference_t<decltype(pipeline)>>) {
        visit("network", pipeline.network);
    } else {
        std::optional<std::string> network;
        visit("network", network);
        restoreNetwork(pipeline, std::move(network));
    }
}

void fields(const PipelineSpec& pipeline, auto&& visit) {
    fields(pipeline.config, visit);
}

void fields(PipelineSpec& pipeline, auto&& visit) {
    PipelineConfig text;
    fields(text, visit);
    requireEntry(text.preprocess && text.classifier, "pipeline");
    pipeline = parsePipeline(text);
}

void fields(Is<KernelTerm> auto& term, auto&& visit) {
    visit("kind", term.type);
    visit("weight", term.weight);
    visit("values", term.values);
}

void fields(Is<Transformer> auto& transformer, auto&& visit) {
    visit("network", transformer.network);
    visit("kernel", transformer.kernel);
    visit("support", transformer.supportVectors);
    visit("weights", transformer.weights);
    visit("offset", transformer.offset);
    visit("non_negative_gram", transformer.nnlsGram);
}

void fields(Is<BasisImages> auto& bases, auto&& visit) {
    visit("images", bases.images);
    visit("signed", bases.isSigned);
    visit("caption", bases.caption);
    visit("offset", bases.offset);
}

void fields(Is<IterationRecord> auto& record, auto&& visit) {
    visit("seconds", record.seconds);
    visit("fit", record.loss);
    visit("penalty", record.penalty);
}

void fields(Is<SolverStage> auto& stage, auto&& visit) {
    visit("name", stage.name);
    visit("records", stage.records);
    visit("stop_reason", stage.stopReason);
    visit("relative_error", stage.relativeError);
}

void fields(Is<GalleryImage> auto& image, auto&& visit) {
    visit("name", image.name);
    visit("person", image.person);
    visit("thumbnail", image.thumbnail);
}

void fields(Is<LabeledFeatures> auto& gallery, auto&& visit) {
    visit("features", gallery.features);
    visit("labels", gallery.labels);
    visit("people", gallery.classCount);
}

void fields(Is<FacePrior> auto& prior, auto&& visit) {
    visit("size", prior.size);
    visit("mean", prior.mean);
    visit("modes", prior.components);
    visit("variance", prior.variance);
    visit("residual_variance", prior.residualVariance);
}

void fields(Is<RobustCoder> auto& coder, auto&& visit) {
    visit("span", coder.subspace);
    visit("coarse", coder.detector.coarse);
    visit("fine", coder.detector.fine);
    visit("usual_gain", coder.detector.baselineGain);
    visit("codes", coder.codes);
    visit("noises", coder.noiseLevels);
}

void fields(Is<DescriptorGallery> auto& descriptorGallery, auto&& visit) {
    visit("gallery", descriptorGallery.gallery);
    visit("centre", descriptorGallery.mean);
    visit("variance", descriptorGallery.variance);
    visit("usual_remoteness", descriptorGallery.outlierScoreQuantile);
    visit("reduction", descriptorGallery.reduction);
}

void fields(Is<Trial> auto& trial, auto&& visit) {
    visit("pipeline", trial.pipeline);
    visit("accuracy", trial.accuracy);
    visit("risk", trial.marginLoss);
}

void fields(Is<SearchResult> auto& search, auto&& visit) {
    visit("trials", search.trials);
    visit("summary", search.summary);
}

void fields(Is<CropGeometry> auto& geometry, auto&& visit) {
    visit("source_size", geometry.sourceSize);
    visit("face_x", geometry.faceX);
    visit("face_y", geometry.faceY);
    visit("face_width", geometry.faceWidth);
}

void fields(Is<Cohort> auto& cohort, auto&& visit) {
    visit("images", cohort.images);
    visit("descriptors", cohort.descriptors);
}

void fields(Is<ScoreNormalizer> auto& normalizer, auto&& visit) {
    visit("centre", normalizer.mean);
    visit("variations", normalizer.withinClassDirections);
    visit("spread", normalizer.meanSquaredNorm);
    visit("typical", normalizer.nonMatedDistance);
    visit("cohort", normalizer.cohort);
}

void fields(Is<ThresholdPrior> auto& prior, auto&& visit) {
    visit("tail_intercept", prior.tailIntercept);
    visit("tail_slope", prior.tailSlope);
    visit("mated_median", prior.matedMedian);
    visit("mated_scale", prior.matedScale);
}

void fields(Is<QualityPrior> auto& prior, auto&& visit) {
    visit("min_norm", prior.minNorm);
    visit("slope", prior.slope);
    visit("cohort_weight", prior.cohortWeight);
}

void fields(Is<ScorePrior> auto& prior, auto&& visit) {
    visit("non_mated_cosine", prior.nonMatedCosine);
    visit("averaging_gain", prior.averagingGain);
    visit("nearest_intercept", prior.nearestIntercept);
    visit("nearest_slope", prior.nearestSlope);
    visit("threshold", prior.threshold);
    visit("same_person_score", prior.samePersonScore);
    visit("same_sitting_score", prior.sameSessionScore);
    visit("max_lookalike_threshold", prior.maxLookalikeThreshold);
    visit("duplicate_cosine", prior.duplicateCosine);
    visit("linkage_cosine", prior.linkageCosine);
    visit("quality", prior.quality);
    visit("max_threshold_reduction", prior.maxThresholdReduction);
}

void fields(Is<AlignmentTemplate> auto& alignment, auto&& visit) {
    for (int index = 0; auto& point : alignment.points) {
        float x = point.real();
        float y = point.imag();
        visit("x" + std::to_string(index), x);
        visit("y" + std::to_string(index++), y);
        if constexpr (!std::is_const_v<std::remove_reference_t<decltype(point)>>)
            point = {x, y};
    }
    visit("crop_scale", alignment.cropScale);
}

void fields(Is<EmbeddingModelSpec> auto& spec, auto&& visit) {
    visit("id", spec.id);
    visit("sha256", spec.sha256);
    visit("input_size", spec.inputSize);
    visit("dimension", spec.dimension);
    visit("alignment", spec.alignment);
    visit("score_prior", spec.scorePrior);
}

void fields(Is<EmpiricalEntries> auto& entries, auto&& visit) {
    visit("usual_share", entries.priorWeight);
    visit("crowding", entries.gallerySizeRatio);
    visit("prior_threshold", entries.priorThreshold);
    visit("prior_slope", entries.priorSlope);
    visit("max_threshold", entries.maxThreshold);
}

void fields(Is<ParametricEntries> auto& entries, auto&& visit) {
    visit("people", entries.personCount);
    visit("extra_likeness", entries.offset);
    visit("prior", entries.prior);
    visit("max_threshold", entries.maxThreshold);
}

void visitThresholdEntries(auto& entries, auto&& visit) {
    visit("strangers", entries.state.nonMatedScores);
    visit("genuine", entries.state.matedScores);
    visit("misranked", entries.misrankedScores);
    visit("caution", entries.empirical);
    visit("crowd", entries.parametric);
    visit("false_accept_rate", entries.state.falseAcceptRate);
    visit("problem", entries.state.problem);
}

void fields(const DecisionThreshold& threshold, auto&& visit) {
    const ThresholdEntries entries = deriveEntries(threshold);
    visitThresholdEntries(entries, visit);
}

void fields(DecisionThreshold& threshold, auto&& visit) {
    ThresholdEntries entries;
    visitThresholdEntries(entries, visit);
    threshold = restoreThreshold(std::move(entries));
}

/// The arguments are the members of `ModelEntries`. Saving passes references into a model, so that nothing is copied.
void visitModelEntries(auto& spec, auto& fit, auto& gallery, auto& threshold, auto& cropGeometry, auto& record,
                       auto& derived, auto&& visit) {
    visit("pipeline", spec);
    visit("working_size", derived.workingSize);
    visit("input_size", derived.inputSize);
    visit("factors", fit.factors);
    visit("projector", fit.transformer);
    visit("bases", fit.bases);
    visit("codes", fit.codes);
    visit("stages", fit.stages);
    visit("main_stage", fit.mainStage);
    visit("relative_error", fit.reconstructionError);
    visitIfPresent("resolved", fit.resolvedSettings, visit);
    visit("people", gallery.people);
    visit("images", gallery.images);
    visit("training_images", derived.trainingImageCount);
    visit("embeddings", derived.embeddings);
    visit("gallery", gallery.features);
    visit("image_of_column", gallery.imageOfColumn);
    visit("classifier_state", gallery.classifierState);
    visit("robust_coder", gallery.coder);
    visit("descriptors", gallery.descriptors);
    visit("embedding_model", derived.embeddingModel);
    visit("yardstick", derived.normalizer);
    visit("calibration", threshold);
    visit("framing", cropGeometry);
    visit("dataset_name", record.datasetName);
    visit("dataset_fingerprint", record.datasetFingerprint);
    visit("input_changes", record.inputChanges);
    visit("fit_seconds", record.fitSeconds);
    visit("tuning", record.search);
    visit("notes", record.warnings);
    visit("fallback", derived.fallback);
}

void fields(const Model& model, auto&& visit) {
    const DerivedEntries derived = deriveEntries(model);
    visitModelEntries(model.pipeline.getSpec(), model.pipeline.getFitResult(), model.gallery.getState(),
                      model.threshold, model.cropGeometry, model.record, derived, visit);
}

void fields(Is<ModelEntries> auto& entries, auto&& visit) {
    visitModelEntries(entries.spec, entries.fit, entries.gallery, entries.threshold, entries.cropGeometry,
                      entries.record, entries.derived, visit);
}

void fields(Model& model, auto&& visit) {
    ModelEntries entries;
    fields(entries, visit);
    model = restoreModel(std::move(entries));
}

} // namespace facefactor::stored
