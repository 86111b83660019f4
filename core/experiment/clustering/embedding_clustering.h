#pragma once

#include "core/experiment/clustering/clustering_strategy.h"

namespace facefactor {

/// Clusters the embeddings of the main faces in `inputs` and of `input.otherFaces`. A cluster count applies to the main
/// faces; another face then joins the cluster that it matches, or starts a further one.
ClusteringResult clusterEmbeddings(const ClusteringInput& input, const PreprocessedDataset& inputs);

} // namespace facefactor
