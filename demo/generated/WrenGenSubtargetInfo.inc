// The features of the Wren target, in the form that llvm-tblgen gives them.
// Made for the demo: keep it in step with the .td files.

#ifdef GET_SUBTARGETINFO_ENUM
#undef GET_SUBTARGETINFO_ENUM
namespace llvm {

namespace Wren {
enum {
  FeatureCompact = 0,
  FeatureDivide = 1,
  FeatureMultiply = 2,
  FeatureVector = 3,
  NumSubtargetFeatures = 4,
};
} // end namespace Wren

} // end namespace llvm
#endif // GET_SUBTARGETINFO_ENUM
