"""The shapes of a finished validation's figures."""

from rest_framework import serializers

from api.checks import EstimateSerializer


def _estimate(help_text: str | None = None) -> EstimateSerializer:
    return EstimateSerializer(allow_null=True, help_text=help_text)


def _numbers() -> serializers.ListField:
    return serializers.ListField(child=serializers.FloatField())


def _texts(help_text: str) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), help_text=help_text)


class OperatingPointSerializer(serializers.Serializer):
    true_positives = serializers.IntegerField()
    false_positives = serializers.IntegerField()
    false_negatives = serializers.IntegerField()
    true_negatives = serializers.IntegerField()
    sensitivity = _estimate()
    specificity = _estimate()
    ppv = _estimate()
    npv = _estimate()
    alerts = _estimate("As a share of exams.")


class ScoredExamsSerializer(serializers.Serializer):
    name = serializers.CharField()
    exams = serializers.IntegerField(help_text="With both a score and an answer.")
    positives = serializers.IntegerField()
    patients = serializers.IntegerField()
    unscored = serializers.IntegerField(help_text="Further exams, with an answer and no score.")
    is_small = serializers.BooleanField()
    prevalence = _estimate()
    auc = _estimate()
    point = OperatingPointSerializer(allow_null=True, help_text="At the threshold.")


class BreakdownSerializer(serializers.Serializer):
    name = serializers.CharField()
    groups = ScoredExamsSerializer(many=True)


class UsedThresholdSerializer(serializers.Serializer):
    value = serializers.FloatField(help_text="A score at or above it is an alert.")
    basis = serializers.CharField()
    is_from_these_exams = serializers.BooleanField()


class CurvePointsSerializer(serializers.Serializer):
    sensitivity = _numbers()
    false_alarms = _numbers()
    precision = _numbers()


class CalibrationBinSerializer(serializers.Serializer):
    exams = serializers.IntegerField()
    predicted = serializers.FloatField()
    observed = EstimateSerializer()


class CalibrationSerializer(serializers.Serializer):
    brier = serializers.FloatField()
    predicted = serializers.FloatField(help_text="The mean probability.")
    bins = CalibrationBinSerializer(many=True)


class PairedDifferenceSerializer(EstimateSerializer):
    p = serializers.FloatField()


class PairedSharesSerializer(serializers.Serializer):
    first = serializers.FloatField()
    second = serializers.FloatField()
    difference = PairedDifferenceSerializer()


class PairedModelsSerializer(serializers.Serializer):
    exams = serializers.IntegerField(help_text="Those that both have scored.")
    positives = serializers.IntegerField()
    first_auc = EstimateSerializer()
    second_auc = EstimateSerializer()
    auc = PairedDifferenceSerializer(help_text="First minus second.")
    sensitivity = PairedSharesSerializer()
    specificity = PairedSharesSerializer()


class ValidatedFindingSerializer(ScoredExamsSerializer):
    key = serializers.CharField()
    threshold = UsedThresholdSerializer(allow_null=True)
    unscored_positives = serializers.IntegerField()
    sensitivity_with_unscored = _estimate("With the unscored positive exams as misses, if any.")
    average_precision = _estimate()
    curves = CurvePointsSerializer(allow_null=True)
    calibration = CalibrationSerializer(allow_null=True, help_text="Only of probabilities.")
    breakdowns = BreakdownSerializer(many=True)
    months = ScoredExamsSerializer(many=True)
    comparison = PairedModelsSerializer(allow_null=True)
    other_threshold = UsedThresholdSerializer(allow_null=True)


class ValidationFlowSerializer(serializers.Serializer):
    selected = serializers.IntegerField()
    answered = serializers.IntegerField(help_text="By the reference.")
    scored = serializers.IntegerField()
    patients = serializers.IntegerField(help_text="Of the scored exams.")


class SeenPatientsSerializer(serializers.Serializer):
    trained_on = serializers.IntegerField()
    tuned_on = serializers.IntegerField(help_text="Those of the validation split.")


class ValidationFiguresSerializer(serializers.Serializer):
    flow = ValidationFlowSerializer()
    findings = ValidatedFindingSerializer(many=True)
    unanswered = _texts("The model's findings that the reference lacks.")
    overlap = SeenPatientsSerializer(allow_null=True, help_text="Null for an outside model.")
    other_overlap = SeenPatientsSerializer(allow_null=True)
    reference_notes = _texts("How the reference was made.")
    is_weighted = serializers.BooleanField()
    is_enriched = serializers.BooleanField()
