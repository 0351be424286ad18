"""What is known about each of Orange's widgets, and ours. One on no list is never taken as clear.

A test fails when Orange has a widget that is on none of them.
"""


def _kinds(names: str) -> frozenset[str]:
    return frozenset(f"OW{name}" for name in names.split())


# They send a learner, and a model of their Data. A table that they send besides is to be traced.
LEARNERS = _kinds(
    """AdaBoost CalibratedLearner ChooseInCV Constant CurveFit FeatureAsPredictor GradientBoosting
    KNNLearner LinearRegression LogisticRegression NNLearner NaiveBayes PreprocessInCV RandomForest
    RuleLearner SGD SVM ScoringSheet StackedLearner ThresholdInCV TreeLearner"""
)
# They load, show or rearrange data, and make no feature from the labels.
HARMLESS = _kinds(
    """CSVFileImport DataSets File LessonData PaintData Sql
    Color Concatenate CreateClass DataSampler EditDomain MergeData PurgeDomain Randomize
    SelectAttributes SelectByDataIndex Transform Unique
    DistanceTransformation Distances
    CalibrationPlot LiftCurve ROCAnalysis PythagoreanForest
    DataInfo LeakageCheck LessonGuide OverfittingCurves ParameterFitter PermutationPlot Save
    SaveDistances SaveModel WorkflowAudit"""
)
# A rule judges what they do with rows and labels.
JUDGED = _kinds(
    """Continuize Correlations Discretize FeatureConstructor Impute Outliers PLS Preprocess Rank
    SelectFeatures SelectRows Nomogram ScoringSheetViewer
    DBSCAN KMeans LouvainClustering ManifoldLearning PCA
    Classify Committee CrossValidate TestAndScore"""
)
# They send the rows or columns that the user picked by eye, who may have been looking at the
# labels. That is harmless only where everything is passed on. Rules judge some of them too.
BY_EYE = _kinds(
    """BarPlot BoxPlot ClassificationPlot ConfusionMatrix DataTable DecisionMap DistanceMap
    DistanceMatrix Distributions FeatureStatistics FreeViz HeatMap HierarchicalClustering LinePlot
    LinearProjection MDS MosaicDisplay Predictions PythagorasTree Radviz RuleViewer SOM ScatterPlot
    ScoreReport SieveDiagram SilhouettePlot Table TreeGraph UnknownAwareMatrix VennDiagram
    ViolinPlot tSNE"""
)
# They can make features of the labels in more ways than a rule knows, so only tracing clears them.
TO_BE_TRACED = _kinds(
    """AggregateColumns CorrespondenceAnalysis CreateInstance GroupBy Melt Neighbors Pivot Split
    Transpose"""
)
# They run any code, or load what was made elsewhere.
OPAQUE = _kinds("DistanceFile LoadModel PythonScript")

MODEL_VIEWERS = _kinds("PythagorasTree RuleViewer TreeGraph")
LISTS = LEARNERS, HARMLESS, JUDGED, BY_EYE, TO_BE_TRACED, OPAQUE
KNOWN = frozenset[str]().union(*LISTS) - OPAQUE
