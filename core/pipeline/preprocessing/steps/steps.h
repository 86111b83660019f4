#pragma once

#include "core/pipeline/preprocessing/step.h"

namespace facefactor {

StepKind describeDetectStep();
StepKind describeNetworkStep();
StepKind describeResizeStep();
StepKind describeShrinkStep();
StepKind describeBlurStep();
StepKind describeMedianStep();
StepKind describeNormalizeStep();
StepKind describeStandardizeStep();
StepKind describeEqualizeStep();
StepKind describeTanTriggsStep();
StepKind describeWaveletStep();
StepKind describeLbpStep();
StepKind describeGradientStep();
StepKind describeJoinedStep();

} // namespace facefactor
