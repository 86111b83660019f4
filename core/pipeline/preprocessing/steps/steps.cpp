#include "core/pipeline/preprocessing/steps/steps.h"

namespace facefactor {

const std::vector<StepKind>& getStepKinds() {
    static const std::vector<StepKind> kinds{describeResizeStep(),   describeShrinkStep(),    describeBlurStep(),
                                             describeMedianStep(),   describeNormalizeStep(), describeStandardizeStep(),
                                             describeEqualizeStep(), describeTanTriggsStep(), describeWaveletStep(),
                                             describeLbpStep(),      describeGradientStep(),  describeJoinedStep(),
                                             describeDetectStep(),   describeNetworkStep()};
    return kinds;
}

} // namespace facefactor
