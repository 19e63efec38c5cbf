// Wren's optional features, and the processors that have them.

def FeatureMultiply : SubtargetFeature<"multiply", "Integer multiplication">;
def FeatureDivide
    : SubtargetFeature<"divide", "Integer division", [FeatureMultiply]>;
def FeatureCompact : SubtargetFeature<"compact", "16-bit instructions">;
def FeatureVector
    : SubtargetFeature<"vector", "128-bit vectors", [FeatureMultiply]>;

def HasMultiply : Predicate<(all_of FeatureMultiply), "a multiplier">;
def HasDivide   : Predicate<(all_of FeatureDivide), "a divider">;
def HasCompact  : Predicate<(all_of FeatureCompact), "16-bit instructions">;
def HasVector   : Predicate<(all_of FeatureVector), "the vector unit">;
def NoDivide    : Predicate<(all_of (not FeatureDivide)), "no divider">;

// WrenSchedule.td has their costs.
def SmallModel : SchedMachineModel;
def LargeModel : SchedMachineModel { let IssueWidth = 2; }

def : Processor<"wren1", [], SmallModel>;
def : Processor<"wren2", [FeatureMultiply, FeatureCompact], SmallModel>;
def : Processor<"wren3", [FeatureDivide, FeatureCompact, FeatureVector],
                LargeModel>;
